import type { SlackSandbox } from '../../../src/sandbox/slack/index.js';
import { trimmings } from '../reading.js';
import { TEAM_CHANNELS } from './team.js';

/** Something that the bot has said about a freeze. */
export interface Announcement {
  channel: string;
  /** For all of the channel to read: not in a thread, and not in private. */
  isToChannel: boolean;
  text: string;
  atMs: number;
}

const ABOUT_FREEZE = /🧊|🔒|☀️|can be changed again/u;

/** The list grows as the bot writes. An edit counts as said anew, since a message shows only its last state. */
export function recordAnnouncements(slack: SlackSandbox): Announcement[] {
  const announcements: Announcement[] = [];
  const known = new Set<string>();
  slack.events.on('change', ({ kind, channel = '', ts = '' }) => {
    if (!TEAM_CHANNELS.includes(channel)) return;
    const message =
      kind === 'ephemeral' ? slack.ephemerals().find((each) => each.ts === ts) : slack.message({ channel, ts });
    if (!message?.fromBot || !ABOUT_FREEZE.test(message.fallback + message.markdown + trimmings(message))) return;
    const { text, threadTs, onlyFor } = message;
    if (known.has(`${ts} ${text}`)) return;
    known.add(`${ts} ${text}`);
    announcements.push({ channel, isToChannel: !onlyFor && (threadTs ?? ts) === ts, text, atMs: Date.now() });
  });
  return announcements;
}
