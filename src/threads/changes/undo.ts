import type { Visitor } from '../../access/policy.js';
import { faultOf, GoogleError, hasStatus } from '../../google/error.js';
import { lastSegment, ownName } from '../../google/names.js';
import type { Operation } from '../../google/studio.js';
import { HOUR_MS } from '../../timing.js';
import { say, STALE } from '../../view/answers.js';
import { oneLine, type Message } from '../../view/blocks.js';
import { explainFault } from '../../view/failure.js';
import { referenceOf, type ReceiptPanel, type RestorePoint, type UndoPanel } from '../../view/panel.js';
import { backoffMs, sleep } from '../../wait.js';
import type { EntryOf } from '../entry.js';
import { permit } from '../gate.js';
import { enqueue, ensureRoom } from '../queue.js';
import type { Current } from '../record.js';
import type { Thread } from '../thread.js';
import { commitToSending } from '../turns/turn.js';
import { describeChange } from './describe.js';
import { announceChanger, findRival } from './rivals.js';
import { markOf, pointKey } from './guard.js';

const TOO_MANY =
  'Too much has changed since then to list it all, so there is no Undo. Restore the version in the console.';
const IN_DOUBT =
  '⚠️ It is not known whether the restore took place, and it was not sent again. Check the app in the console.';

type Preview = Pick<UndoPanel, 'changes' | 'head' | 'rival'> & { resources: string[] };

/** Everything that the app has been through since the restore point; undefined if that is too much to read. */
async function readPreview(thread: Thread, point: RestorePoint): Promise<Preview | undefined> {
  const { entries, cut } = await thread.services.changes.since(thread.link.app, point.mark);
  const found = entries.flatMap((entry) => {
    const change = describeChange(entry);
    return change ? [{ entry, change: { ...change, diff: undefined } }] : [];
  });
  const restorable = found.filter(({ change }) => change.restorable).map(({ entry }) => entry);
  if (cut) return undefined;
  return {
    changes: found.map(({ change }) => change),
    head: restorable.at(-1)?.sequenceNumber ?? point.mark,
    rival: await findRival(thread),
    resources: [...new Set(restorable.map((entry) => entry.resource))],
  };
}

function noteForArc(isCertain: boolean): string {
  return `(Note from the Slack bot: the app ${isCertain ? 'was' : 'may have been'} restored to an earlier version, which discarded recent changes. Read it again before you rely on them.)`;
}

function close(thread: Thread, panel: UndoPanel, note: string): void {
  thread.display.show(Object.assign(panel, { state: 'closed', note }));
}

function showPreview(thread: Thread, receiptId: string, point: RestorePoint, { changes, head, rival }: Preview): void {
  thread.display.show({
    type: 'undo',
    id: thread.newPanelId(),
    receiptId,
    app: thread.app,
    point,
    changes,
    head,
    rival,
    state: 'open',
  });
}

export async function previewUndo(
  thread: Thread,
  entry: EntryOf<'click'>,
  visitor: Visitor,
  receipt: ReceiptPanel,
): Promise<Message | undefined> {
  permit(thread, entry, visitor, 'edit');
  const { point } = receipt;
  if (!point) return say(receipt.noUndo ?? 'There is nothing to undo.');
  if (!thread.services.apps.includes(thread.link.app))
    return say(explainFault({ status: 'APP_REMOVED' }, thread.link.app));
  if (thread.display.panels('undo').some((panel) => panel.receiptId === receipt.id && panel.state !== 'closed')) {
    return say('The preview of this Undo is already in the thread, further down.');
  }
  try {
    const preview = await readPreview(thread, point);
    if (!preview) return say(TOO_MANY);
    showPreview(thread, receipt.id, point, preview);
    return undefined;
  } catch (error) {
    thread.signal.throwIfAborted();
    return say(
      `Undo needs the changelog, to show what it would discard. ${explainFault(faultOf(error), thread.link.app)}`,
    );
  }
}

export function onPreviewClick(
  thread: Thread,
  entry: EntryOf<'click'>,
  visitor: Visitor,
  panel: UndoPanel,
): Message | undefined {
  permit(thread, entry, visitor, 'edit');
  if (panel.state !== 'open') return panel.note ? say(`This Undo is already decided. ${panel.note}`) : STALE;
  if (entry.verb !== 'confirm') {
    close(thread, panel, `Cancelled by ${visitor.name}. Nothing was restored.`);
    return undefined;
  }
  ensureRoom(thread);
  const note = `⏳ Confirmed by ${visitor.name}. ${thread.record.current ? 'It runs when the requests before it are done.' : 'Restoring…'}`;
  thread.display.show(Object.assign(panel, { state: 'running', note }));
  enqueue(thread, { kind: 'undo', previewId: panel.id }, visitor);
  return undefined;
}

async function awaitOperation(thread: Thread, name: string): Promise<Operation | undefined> {
  const { studio, timing } = thread.services;
  for (let looks = 0, deadline = Date.now() + HOUR_MS; Date.now() < deadline; looks++) {
    const operation = await studio.operation(name, thread.signal).catch((error: unknown) => {
      if (error instanceof GoogleError && error.passing) return undefined;
      throw error;
    });
    if (operation?.done) return operation;
    await sleep(backoffMs(looks, timing.retryMs, timing.pollMs), thread.signal);
  }
  return undefined;
}

/** Resolves to the finished operation, or to undefined where its outcome cannot be known. */
async function restore(thread: Thread, current: Current, point: RestorePoint): Promise<Operation | undefined> {
  const { app } = thread.link;
  if (current.stage === 'preparing') {
    const started = await thread.services.studio.restore(app, lastSegment(point.version), thread.signal, () =>
      commitToSending(thread, current),
    );
    if (started.done) return started;
    Object.assign(current, { stage: 'accepted', operation: ownName(app, started.name) });
    await thread.save();
  }
  return current.operation ? awaitOperation(thread, current.operation) : undefined;
}

/** The restore is no doing of the long work that the thread follows, and it discarded what that had changed. */
async function excuseWatches(thread: Thread): Promise<void> {
  const checks = thread.record.watches.flatMap((watch) => watch.check ?? []);
  const page =
    checks.length > 0 ? await thread.services.changes.newest(thread.link.app).catch(() => undefined) : undefined;
  if (page) for (const check of checks) check.mark = markOf(page);
}

export async function runUndo(thread: Thread, current: Current, previewId: string): Promise<void> {
  const { display, record, services } = thread;
  const panel = display.panels('undo').find((each) => each.id === previewId);
  if (!panel) return;
  const { by } = current.request;
  const reference = referenceOf(panel.id);
  const receipt = await thread.persist(() => display.find(panel.receiptId));
  const end = (outcome: string, note: string): void => {
    close(thread, panel, note);
    if (outcome === 'restored' || outcome === 'in_doubt') record.notes = [noteForArc(outcome === 'restored')];
    thread.audit({ kind: 'undo', user: by.id, reference, outcome, resources: current.resources });
  };
  // Whether a restore is logged is not published, so the shared version no longer counts as current.
  const dropPoint = (): Promise<unknown> =>
    thread.persist(() => services.store.records.delete(pointKey(thread.link.app)));
  try {
    if (current.stage === 'preparing') {
      const now = await readPreview(thread, panel.point);
      if (!now) return end('refused', TOO_MANY);
      if (now.head !== panel.head || now.changes.length !== panel.changes.length) {
        end('outdated', 'The app changed after this preview, so nothing was restored. A new preview follows.');
        return showPreview(thread, panel.receiptId, panel.point, now);
      }
      current.resources = now.resources;
      for (const check of record.checks) check.until ??= now.head;
      announceChanger(thread, now.resources);
    }
    const operation = await restore(thread, current, panel.point).finally(() =>
      announceChanger(thread, current.resources ?? [], Date.now()),
    );
    await dropPoint();
    await excuseWatches(thread);
    if (!operation) return end('in_doubt', IN_DOUBT);
    if (operation.error)
      return end('failed', `⚠️ The restore failed. Google said: “${oneLine(operation.error.message, 300)}”`);
    end(
      'restored',
      `✅ Restored by ${by.name}. The app is as it was before that turn; Google saved the discarded draft as a version.`,
    );
    if (receipt?.type === 'receipt')
      display.show(Object.assign(receipt, { point: undefined, noUndo: `Undone by ${by.name}.` }));
  } catch (error) {
    thread.signal.throwIfAborted();
    thread.log.error({ err: error, reference }, 'an undo failed');
    const mayHaveRun =
      current.stage === 'accepted' ||
      (current.stage === 'sent' && !(error instanceof GoogleError && error.outcome !== 'unknown'));
    if (mayHaveRun || hasStatus(error, 'NOT_FOUND')) await dropPoint();
    const why = hasStatus(error, 'NOT_FOUND')
      ? 'Its version no longer exists.'
      : explainFault(faultOf(error), thread.link.app);
    end(
      mayHaveRun ? 'in_doubt' : 'failed',
      `${mayHaveRun ? IN_DOUBT : `⚠️ Nothing was restored. ${why}`} Reference: ${reference}`,
    );
  }
  return undefined;
}
