import type { Content } from '../turn/request.js';
import type { Verb } from '../view/blocks.js';

/** Who acted and where. */
export interface Origin {
  user: string;
  channel: string;
  /** Whether the channel is shared with another organisation, where the event says so. */
  shared?: boolean;
  responseUrl?: string;
}

export interface FormAnswer {
  option?: number;
  words?: string;
}

/** What the inbox holds for a thread. These are stored: a later release must still read them. */
export type ThreadEntry =
  | (Origin & { kind: 'message'; ts: string; mentioned: boolean; content: Content })
  /** From a command or the shortcut. */
  | (Origin & { kind: 'ask'; content: Content; upTo?: string })
  | (Origin & { kind: 'resume'; app: string; session: string })
  | (Origin & { kind: 'click'; verb: Verb; index?: number; panelId: string; triggerId: string })
  | (Origin & { kind: 'form'; panelId: string; answers: FormAnswer[] })
  | (Origin & { kind: 'stop'; native: boolean })
  | { kind: 'renamed' }
  | { kind: 'repair'; panelId: string };

/** What has no thread yet. Each gets a lane of its own. */
export type DeskEntry =
  | (Origin & { kind: 'command'; text: string })
  | (Origin & { kind: 'shortcut'; triggerId: string; root: string; ts: string; author?: string; content: Content })
  | (Origin & { kind: 'question'; draft: string; text: string })
  | (Origin & { kind: 'home'; tab: string })
  | { kind: 'repair'; panelId: string };

export type Entry = ThreadEntry | DeskEntry;
export type EntryOf<K extends Entry['kind']> = Extract<Entry, { kind: K }>;

export function threadLane(team: string, channel: string, root: string): string {
  return `thread:${team}:${channel}:${root}`;
}

export function deskLane(team: string, channel: string, id: string): string {
  return `desk:${team}:${channel}:${id}`;
}

export function recordKey(lane: string): string {
  return `lane:${lane}`;
}

export function textContent(text: string): Content {
  return { text, files: [], quotes: [], skipped: [] };
}
