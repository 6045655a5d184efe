import { HOUR_MS } from '../process/timing.js';
import { sleep } from '../process/wait.js';
import type { Chore } from '../runtime/context.js';
import type { SessionStatus } from '../slack/chat.js';
import { isDm } from '../slack/place.js';
import { oneLine } from '../ui/blocks.js';
import { LIMITS } from '../ui/limits.js';
import { isLive } from './reply/panel.js';
import type { ThreadLane } from './thread-lane.js';

const SPINNER_RETRY_MS = 5_000;

function wantedStatus(thread: ThreadLane): SessionStatus {
  if (thread.own.panels('reply').some(isLive) || thread.queue.length > 0) return 'processing';
  return thread.ongoing.some(({ awaitsPerson }) => awaitsPerson) ? 'suspended' : 'active';
}

async function setStatus(thread: ThreadLane, status: SessionStatus): Promise<void> {
  const { published, link } = thread.record;
  const outcome = await thread.services.chat.setStatus(thread.place, status, link?.starter, thread.signal);
  thread.signal.throwIfAborted();
  if (status !== 'processing')
    published.spinner =
      outcome === 'barred' && published.spinner ? { ...published.spinner, triedAt: Date.now() } : undefined;
  else if (outcome === 'set') published.spinner = { since: Date.now() };
}

async function publishStatus(thread: ThreadLane): Promise<void> {
  const { published, link } = thread.record;
  // Closing a native stream sets a status too, and must not come after ours.
  await thread.posted();
  const status = wantedStatus(thread);
  if (status === published.status) return;
  const { chat } = thread.services;
  // Without budget a turn goes without a spinner. In a DM its native stream may still start one.
  const isSkipped = status === 'processing' && !(await chat.reserveStatus(thread.place, link?.starter));
  if (isSkipped && published.status === 'active' && !isDm(thread.place.channel)) {
    await sleepWhile(thread, () => wantedStatus(thread) === 'processing');
    return;
  }
  // Stored first: a spinner that a crash leaves behind must be known to the next process.
  if (status === 'processing') published.status = status;
  await thread.save();
  if (!isSkipped) await setStatus(thread, status);
  thread.signal.throwIfAborted();
  published.status = status;
}

async function sleepWhile(thread: ThreadLane, holds: () => boolean): Promise<void> {
  for (const until = performance.now() + SPINNER_RETRY_MS; holds() && performance.now() < until;)
    await thread.tasks.stirred.wait(thread.signal, until - performance.now());
}

function isAtRest(thread: ThreadLane): boolean {
  return wantedStatus(thread) !== 'processing' && thread.record.published.status !== 'processing';
}

/** Slack cannot be asked for a session's status, so it is set once more when any late call has landed. */
async function recheckSpinner(thread: ThreadLane): Promise<void> {
  const { published } = thread.record;
  await sleep(thread.services.timing.recheckMs, thread.signal);
  if (!isAtRest(thread)) return;
  published.status = 'processing';
  published.doubt = false;
}

/** The bot may have been out of the channel for that one call. After an hour Slack ends the spinner itself. */
function refusedSpinnerChore(thread: ThreadLane): Chore | false {
  const { published } = thread.record;
  const { chat, timing } = thread.services;
  const { since = 0, triedAt } = published.spinner ?? {};
  if (!triedAt || triedAt - since > HOUR_MS || !isAtRest(thread) || thread.isShutOut) return false;
  const run = (): Promise<void> => {
    chat.forgetRefusals(thread.place.channel);
    return setStatus(thread, published.status);
  };
  return { key: 'status', dueAt: triedAt + Math.max(timing.retryMs * 10, (triedAt - since) / 4), run };
}

/** A title that the bot gave cannot be taken away, only replaced. */
function wantedTitle({ record: { memory, published } }: ThreadLane): string | undefined {
  if (memory.titledBy === 'person') return published.title;
  return memory.titledBy === 'arc' ? memory.title : published.title && (memory.title ?? 'Untitled');
}

async function publishTitle(thread: ThreadLane): Promise<void> {
  const title = wantedTitle(thread);
  if (title) await thread.services.chat.setTitle(thread.place, oneLine(title, LIMITS.titleChars), thread.signal);
  thread.record.published.title = title;
}

/** Brings the status and the title of the thread's agent session in Slack into step with its record. */
export function presenceChores(thread: ThreadLane): Chore[] {
  const { published } = thread.record;
  if (!thread.services.chat.hasAgentSessions) return [];
  return [
    wantedStatus(thread) !== published.status && { key: 'status', run: () => publishStatus(thread) },
    refusedSpinnerChore(thread),
    !!published.doubt && isAtRest(thread) && { key: 'spinner', run: () => recheckSpinner(thread) },
    wantedTitle(thread) !== published.title && { key: 'title', run: () => publishTitle(thread) },
  ].filter((chore) => chore !== false);
}
