import { isDm, type Visitor } from '../../access/policy.js';
import type { Content } from '../../turn/request.js';
import { HELP, say } from '../../view/answers.js';
import { oneLine, type Message } from '../../view/blocks.js';
import { appFor } from '../desk/apps.js';
import { statusOf, stopAllOf } from '../desk/lists.js';
import type { EntryOf } from '../entry.js';
import { admit, permit } from '../gate.js';
import { enqueue, ensureRoom } from '../queue.js';
import type { Thread } from '../thread.js';
import { bareWords, meansStop, typedText } from '../turns/typed-text.js';
import { askToForget } from './forget.js';
import { exportHistory, threadStatus } from './report.js';
import { stopThread } from './stop.js';

const COMMANDS = ['stop', 'status', 'export', 'forget', 'help'] as const;
const ADDRESSED_KEPT = 100;

type Command = (typeof COMMANDS)[number];

function hasOnlyText({ files, quotes, skipped }: Content): boolean {
  return files.length + quotes.length + skipped.length === 0;
}

export function commandIn(thread: Thread, content: Content): Command | undefined {
  const words = hasOnlyText(content) && content.text.length < 100 ? bareWords(typedText(thread, content.text)) : '';
  // With no turn running, "cancel" may be the answer to a question of Arc's.
  const isRunning = !!thread.turn && !thread.turn.isOver;
  if (meansStop(words) && (isRunning || words.includes('stop'))) return 'stop';
  return COMMANDS.find((command) => command === words);
}

/** Once a second person has spoken, plain replies may be meant for each other. */
export function noticeCrowd(thread: Thread, ts?: string): void {
  const { record, place } = thread;
  if (record.crowded || !record.link || isDm(place.channel)) return;
  Object.assign(record, { crowded: true, crowdedTs: ts });
  const hint = say(
    'Others are talking in this thread too, so from now on Arc answers only when you mention it or press a button.',
  );
  const audience = { ...place, user: record.link.starter };
  thread.spawn('hint', async () => {
    await thread.save();
    await thread.whisper(audience, hint);
  });
}

async function runCommand(
  thread: Thread,
  entry: EntryOf<'message'>,
  visitor: Visitor,
  command: Command,
): Promise<Message | undefined> {
  if (command === 'help') return HELP;
  if (!thread.record.link) {
    // Outside a session's thread, as at the top of a DM, these are about the person's turns everywhere.
    if (command === 'stop' && entry.ts === thread.root) return stopAllOf(thread, entry);
    if (command === 'status') return statusOf(thread, entry);
    return say(`This thread has no session with Arc, so there is nothing to ${command}.`);
  }
  if (command === 'stop') return stopThread(thread, entry, visitor);
  if (command === 'status') return threadStatus(thread);
  return command === 'export' ? exportHistory(thread) : askToForget(thread, entry, visitor);
}

export async function onAsk(thread: Thread, entry: EntryOf<'message' | 'ask'>, visitor: Visitor): Promise<undefined> {
  const { record } = thread;
  const { content } = entry;
  permit(thread, entry, visitor, 'ask');
  const app = record.link?.app ?? (await appFor(thread, entry.channel));
  ensureRoom(thread);
  record.link ??= { starter: visitor.id, app, session: thread.freshSession(app) };
  record.title ??= oneLine(typedText(thread, content.text), 80) || undefined;
  if (visitor.id !== record.link.starter) noticeCrowd(thread);
  enqueue(
    thread,
    { kind: 'message', content, ...(entry.kind === 'message' ? { ts: entry.ts } : { upTo: entry.upTo }) },
    visitor,
  );
  return undefined;
}

export async function onMessage(thread: Thread, entry: EntryOf<'message'>): Promise<Message | undefined> {
  const { record } = thread;
  const isStarter = entry.user === record.link?.starter;
  if (!isStarter) noticeCrowd(thread, entry.ts);
  // Slack may deliver a message after the one that ended the starter's time alone.
  const isAlone = isStarter && (!record.crowded || entry.ts < (record.crowdedTs ?? ''));
  if (!entry.mentioned && !isDm(entry.channel) && !isAlone) {
    thread.log.info({ ts: entry.ts, why: 'not addressed to the bot' }, 'event ignored');
    return undefined;
  }
  record.addressed = [...record.addressed, entry.ts].slice(-ADDRESSED_KEPT);
  const visitor = await admit(thread, entry);
  const command = commandIn(thread, entry.content);
  if (command) return runCommand(thread, entry, visitor, command);
  const isEmpty = hasOnlyText(entry.content) && !typedText(thread, entry.content.text).trim();
  return isEmpty && entry.ts === thread.root ? HELP : onAsk(thread, entry, visitor);
}
