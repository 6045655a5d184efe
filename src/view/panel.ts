import type { Actor } from '../access/policy.js';
import type { Fault } from '../google/error.js';
import type { Card, Question } from '../google/events.js';
import type { Request } from '../turn/request.js';
import type { TurnState } from '../turn/state.js';

// A panel is the stored, plain-data model of something that the bot shows. Its id is "<root ts>/<reference>".

export interface AppLabel {
  name: string;
  label: string;
}

export interface ReplyPanel {
  type: 'reply';
  id: string;
  asker: Actor;
  app: AppLabel;
  /** `queued` waits for admission, `held` for earlier work of the session. */
  phase: 'queued' | 'held' | 'working' | 'ended';
  turn: TurnState;
  startedAt: number;
  seconds?: number;
  heading?: string;
  notes: string[];
  /** Requests behind this one. */
  waiting: number;
  stop?: { by: Actor; dropped: string[]; mayFinish?: boolean };
  failure?: Fault;
  retry?: Request;
  suggestions: string[];
  dismissable?: boolean;
  /** Who pressed which of its buttons. */
  choice?: string;
}

/** A confirmation card or, without `card`, option questions. */
export interface CardPanel {
  type: 'card';
  id: string;
  asker: Actor;
  app: AppLabel;
  card?: Card;
  questions: Question[];
  thought?: string;
  /** Another thread is changing the app. `link` only if that thread is public. */
  rival?: { link?: string };
  state: 'open' | 'sending' | 'answered' | 'unconfirmed' | 'expired' | 'consumed';
  decision?: { by: Actor; verb: 'approved' | 'declined' | 'answered' | 'skipped'; words?: string };
  note?: string;
}

export interface ProgressPanel {
  type: 'progress';
  id: string;
  asker: Actor;
  label: string;
  done?: number;
  total?: number;
  /** How the waiting ended. */
  ending?: string;
}

export interface Comparison {
  passed: number;
  total: number;
  newlyFailing: string[];
  newlyPassing: string[];
}

export interface ResultPanel {
  type: 'result';
  id: string;
  asker: Actor;
  summary: string;
  previous?: Comparison | 'none' | 'unreadable';
}

export interface Change {
  action: string;
  type: string;
  name: string;
  author: string;
  at: string;
  /** Absent where it is left out for length. */
  diff?: string;
  /** A restore takes it back. */
  restorable: boolean;
  unapproved?: boolean;
  /** Why it may not be this turn's doing. */
  apart?: 'author' | 'thread';
}

export interface RestorePoint {
  version: string;
  /** The changelog's newest entry when it was saved. */
  mark: number;
  /** The bot's own Google identity. */
  creator?: string;
}

export interface ReceiptPanel {
  type: 'receipt';
  id: string;
  asker: Actor;
  approver?: Actor;
  app: AppLabel;
  changes: Change[];
  late: boolean;
  /** For long work, not for a turn. */
  background?: boolean;
  cut: boolean;
  point?: RestorePoint;
  /** Why there is no Undo. */
  noUndo?: string;
}

export interface UndoPanel {
  type: 'undo';
  id: string;
  receiptId: string;
  app: AppLabel;
  point: RestorePoint;
  changes: Change[];
  /** The newest change in this preview. */
  head: number;
  rival?: CardPanel['rival'];
  state: 'open' | 'running' | 'closed';
  note?: string;
}

export interface ForgetPanel {
  type: 'forget';
  id: string;
  /** The session began outside Slack. */
  borrowed?: boolean;
  state: 'open' | 'running' | 'closed';
  note?: string;
}

/** Plain text, with an optional link. */
export interface NoticePanel {
  type: 'notice';
  id: string;
  text: string;
  link?: { url: string; label: string };
}

export type Panel =
  ReplyPanel | CardPanel | ProgressPanel | ResultPanel | ReceiptPanel | UndoPanel | ForgetPanel | NoticePanel;

export function newPanelId(root: string): string {
  return `${root}/${crypto.randomUUID().slice(0, 8)}`;
}

export function referenceOf(panelId: string): string {
  return panelId.slice(panelId.indexOf('/') + 1);
}

export function isLive(panel: Panel): panel is ReplyPanel {
  return panel.type === 'reply' && panel.phase !== 'ended';
}

/** Whether the thread itself will change it again. Other panels leave the thread's record, which so stays small. */
export function isOpen(panel: Panel): boolean {
  switch (panel.type) {
    case 'reply':
      return panel.phase !== 'ended' || panel.suggestions.length > 0 || !!panel.dismissable;
    case 'card':
      return panel.state === 'open' || panel.state === 'sending';
    case 'progress':
      return !panel.ending;
    case 'undo':
    case 'forget':
      return panel.state !== 'closed';
    default:
      return false;
  }
}

/** Whether it keeps a button that works for the life of the session. */
export function hasLastingButton(panel: Panel): boolean {
  return (panel.type === 'reply' && !!panel.retry) || (panel.type === 'receipt' && !!panel.point);
}
