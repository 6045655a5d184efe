import type { Actor } from '../access/policy.js';
import type { Request, RequestBody } from '../turn/request.js';
import { say } from '../view/answers.js';
import { oneLine } from '../view/blocks.js';
import { isLive } from '../view/panel.js';
import { runUndo } from './changes/undo.js';
import { Refused } from './gate.js';
import { holdsBack, reopenCard } from './handlers/cards.js';
import { runForget } from './handlers/forget.js';
import type { Thread } from './thread.js';
import { runTurn } from './turns/run.js';
import { typedText } from './turns/typed-text.js';

const MOST_WAITING = 20;

/** Call before changing anything on behalf of a person's request. */
export function ensureRoom(thread: Thread): void {
  if (thread.record.queue.length < MOST_WAITING) return;
  throw new Refused(
    say(
      `This was not sent: ${MOST_WAITING} requests are already waiting in this thread. Send it again when Arc has caught up.`,
    ),
  );
}

function setMark(thread: Thread, request: Request, on: boolean): void {
  if (request.kind !== 'message' || !request.ts || !!request.marked === on) return;
  const { ts } = request;
  request.marked = on;
  // One after another, or a quick turn's removal could overtake the mark.
  const marked = thread.marking.then(() =>
    thread.services.chat.markWaiting(thread.place.channel, ts, on, thread.signal),
  );
  thread.marking = marked;
  thread.spawn('mark', () => marked);
}

function showWaiting(thread: Thread): void {
  for (const reply of thread.display.panels('reply').filter(isLive)) {
    reply.waiting = thread.record.queue.length;
    thread.display.show(reply);
  }
}

export function enqueue(thread: Thread, body: RequestBody, by: Actor): void {
  const { record } = thread;
  const request: Request = { ...body, by: { id: by.id, name: by.name } };
  const isBusy = !!record.current || record.queue.length > 0;
  // Slack may deliver messages out of order; their timestamps tell the true one.
  const ts = request.kind === 'message' ? request.ts : undefined;
  const later = ts ? record.queue.findIndex((other) => other.kind === 'message' && (other.ts ?? '') > ts) : -1;
  record.queue.splice(later < 0 ? record.queue.length : later, 0, request);
  record.lastAskedAt = Date.now();
  if (isBusy && record.current?.stage !== 'concluded') setMark(thread, request, true);
  showWaiting(thread);
  runQueue(thread);
}

function describe(thread: Thread, request: Request): string {
  const quoted = (text: string): string => `“${oneLine(text, 60)}” from ${request.by.name}`;
  switch (request.kind) {
    case 'message':
      return quoted(typedText(thread, request.content.text) || request.content.files[0]?.name || 'a forwarded message');
    case 'text':
      return quoted(request.text);
    case 'result':
      return 'the result of a background run';
    case 'decision':
      return `the answer of ${request.by.name} to a card`;
    default:
      return `${request.kind} by ${request.by.name}`;
  }
}

/** Takes requests out of the queue, gives their buttons back, and names them. */
export function dropWaiting(thread: Thread, drops: (request: Request) => boolean): string[] {
  const { record, display } = thread;
  const dropped = record.queue.filter(drops);
  record.queue = record.queue.filter((request) => !drops(request));
  for (const request of dropped) {
    setMark(thread, request, false);
    reopenCard(thread, request);
    const id = request.kind === 'undo' ? request.previewId : request.kind === 'forget' ? request.promptId : undefined;
    const prompt = [...display.panels('undo'), ...display.panels('forget')].find((panel) => panel.id === id);
    if (prompt) display.show(Object.assign(prompt, { state: 'open', note: undefined }));
    thread.audit({ kind: 'request', user: request.by.id, outcome: 'dropped' });
  }
  showWaiting(thread);
  return dropped.map((request) => describe(thread, request));
}

async function runNext(thread: Thread): Promise<void> {
  const { record } = thread;
  if (!record.current) {
    const request = record.queue.shift();
    if (request) setMark(thread, request, false);
    if (request && !holdsBack(thread, request)) record.current = { request, stage: 'preparing', baseline: 0 };
  }
  const { current } = record;
  if (current?.request.kind === 'undo') await runUndo(thread, current, current.request.previewId);
  else if (current?.request.kind === 'forget') await runForget(thread, current.request.promptId, current.request.by);
  else if (current) await runTurn(thread, current);
  record.current = undefined;
  await thread.save();
}

/** One request at a time, in order. */
export function runQueue(thread: Thread): void {
  const { record } = thread;
  thread.loop(
    'queue',
    () => !!record.current || record.queue.length > 0,
    () => runNext(thread),
  );
}
