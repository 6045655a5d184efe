import { faultOf } from '../../google/error.js';
import { isApproval } from '../../turn/request.js';
import { mayChange } from '../../turn/state.js';
import { changeLine } from '../../view/changes.js';
import { referenceOf, type Change } from '../../view/panel.js';
import { sendFile } from '../deliveries.js';
import type { ChangeCheck } from '../record.js';
import type { Thread } from '../thread.js';
import type { Turn } from '../turns/turn.js';
import { belongsTo, lacksApproval, whyApart } from './attribution.js';
import { describeChange } from './describe.js';
import { announceChanger, changersSince } from './rivals.js';

const LISTED_KEPT = 1_000;
const MOST_DIFF_CHARS = 2_500;
const MOST_INLINE_CHARS = 8_000;
const CLOCK_SLACK_MS = 2_000;

function schedule(thread: Thread, check: ChangeCheck): void {
  thread.record.checks.push(check);
  readChanges(thread);
}

/** Tells other threads that a turn has stopped changing the app, and schedules its receipt. */
export function closeChanges(
  { thread, current, reply, state }: Turn,
  mayHaveArrived: boolean,
): ChangeCheck | undefined {
  const { request, guard } = current;
  const writers = state.tools.map((tool) => tool.name).filter(mayChange);
  const approval = isApproval(request)
    ? {
        by: request.by,
        tool: request.tool,
        targets: request.targets,
        alone: writers.every((name) => name === request.tool),
      }
    : undefined;
  const wrote = !!approval || writers.length > 0;
  if (wrote) announceChanger(thread, state.touched, Date.now());
  if (!guard || !mayHaveArrived) return undefined;
  const check = {
    ...guard,
    reference: referenceOf(reply.id),
    asker: reply.asker,
    approval,
    touched: state.touched,
    // A turn that we did not see to its end may have called anything.
    mayHaveChanged: wrote || state.missed || !!reply.stop || !!reply.failure,
    startedAt: reply.startedAt,
    endedAt: Date.now(),
  };
  schedule(thread, { ...check });
  return check;
}

/** For what long work changed after the turn that began it. A turn that runs now keeps its own changes. */
export function closeBackgroundChanges(thread: Thread, check: ChangeCheck): void {
  const until = thread.turn?.isOver ? undefined : thread.turn?.current.guard?.mark;
  schedule(thread, { ...check, background: true, mayHaveChanged: true, endedAt: Date.now(), until });
}

function postReceipt(thread: Thread, check: ChangeCheck, changes: Change[], cut: boolean): void {
  const whole = changes.map((change) => `# ${changeLine(change)}\n${change.diff}\n`).join('\n');
  let roomChars = MOST_INLINE_CHARS;
  for (const change of changes) {
    const chars = change.diff?.length ?? 0;
    if (chars > Math.min(MOST_DIFF_CHARS, roomChars)) change.diff = undefined;
    else roomChars -= chars;
  }
  const canRestore = changes.some((change) => change.restorable);
  thread.display.show({
    type: 'receipt',
    id: thread.newPanelId(),
    asker: check.asker,
    approver: check.approval?.by,
    app: thread.app,
    changes,
    late: !!check.looked,
    background: check.background,
    cut,
    point: canRestore ? check.point : undefined,
    noUndo: canRestore ? check.noUndo : 'There is no Undo: a restore takes back neither deployments nor evaluations.',
  });
  if (changes.some((change) => change.diff === undefined)) sendFile(thread, `changes-${check.reference}.diff`, whole);
}

async function look(thread: Thread, check: ChangeCheck, mark: number): Promise<void> {
  const { record } = thread;
  const { entries, cut } = await thread.services.changes.since(thread.link.app, mark);
  const rivals = entries.length > 0 ? await changersSince(thread, check.startedAt) : [];
  thread.signal.throwIfAborted();
  const isWriting =
    !!thread.turn?.state.tools.some((tool) => mayChange(tool.name)) && thread.turn?.current.stage !== 'concluded';
  const found = entries.flatMap((entry) => {
    if (record.listed.includes(entry.sequenceNumber) || !belongsTo(check, entry, record.checks, isWriting)) return [];
    const apart = whyApart(check, entry, rivals, record.ownIdentity);
    // The second look is for this turn's stragglers, not for whatever others have done since.
    const isAfterwards = Date.parse(entry.createTime) > check.endedAt + CLOCK_SLACK_MS;
    if (check.looked && isAfterwards && (apart || !check.mayHaveChanged)) return [];
    const change = describeChange(entry);
    return change ? [{ entry, change: { ...change, apart, unapproved: lacksApproval(check, entry, apart) } }] : [];
  });
  if (found.length === 0) return;
  record.listed = [...record.listed, ...found.map(({ entry }) => entry.sequenceNumber)].slice(-LISTED_KEPT);
  postReceipt(
    thread,
    check,
    found.map(({ change }) => change),
    cut,
  );
  thread.audit({
    kind: 'changes',
    user: check.asker.id,
    reference: check.reference,
    approvedBy: check.approval?.by.id,
    outcome: found.some(({ change }) => change.unapproved) ? 'unapproved changes' : 'changed',
    resources: [...new Set(found.map(({ entry }) => entry.resource))],
  });
}

function reportUnreadable(thread: Thread, check: ChangeCheck, error?: unknown): void {
  thread.log.warn({ err: error, reference: check.reference }, 'the changelog could not be read');
  const isDenied = faultOf(error).status === 'PERMISSION_DENIED';
  const fix = isDenied ? "The bot's account needs ces.changelogs.list." : '/arc changes shows the recent ones.';
  thread.notice(
    `⚠️ The app's changelog could not be read, so this turn may have changed things that are not listed. ${fix} Reference: ${check.reference}`,
  );
  thread.audit({ kind: 'changes', user: check.asker.id, reference: check.reference, outcome: 'unreadable' });
}

async function readNext(thread: Thread): Promise<void> {
  const { record, services } = thread;
  const dueAt = (check: ChangeCheck): number => (check.looked ? check.endedAt + services.timing.lateLookMs : 0);
  const check = record.checks.find((each) => dueAt(each) <= Date.now());
  if (!check) return thread.quieter.wait(thread.signal, Math.min(...record.checks.map(dueAt)) - Date.now());
  let isDone = !!check.looked;
  try {
    if (check.mark !== undefined) await look(thread, check, check.mark);
    else
      await services.changes
        .newest(thread.link.app)
        .then(() => Promise.reject(new Error('the turn began without a mark')));
  } catch (error) {
    thread.signal.throwIfAborted();
    if (!check.looked) reportUnreadable(thread, check, error);
    isDone ||= check.mark === undefined;
  }
  check.looked = true;
  if (isDone) record.checks = record.checks.filter((each) => each !== check);
  return thread.save();
}

/** Reads what each finished turn changed: at once, and again a little later for entries that were slow to appear. */
export function readChanges(thread: Thread): void {
  thread.quieter.ring();
  thread.loop(
    'receipts',
    () => thread.record.checks.length > 0,
    () => readNext(thread),
  );
}
