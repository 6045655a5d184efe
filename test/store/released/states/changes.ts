import type { Fault } from '../../../../src/sandbox/google/index.js';
import type { State } from '../recording.js';
import type { Release } from '../release.js';
import { ANSWER_LOST, answered, begin, offer, previewUndo, startRestore, watch } from './moves.js';
import { entry, lane, unread } from './patterns.js';

const undoAt = (stage: string) => lane('app', new RegExp(`"step":\\{"stage":"${stage}"`));
const rollbackAt = (stage: string) => lane('app', new RegExp(`"rollbacks":\\[\\{.*"stage":"${stage}"`));
const ordered = (kind: string) => lane('thread', new RegExp(`"orders":\\[\\{.*"kind":"${kind}"`));
const letter = (kind: string) => lane('app', new RegExp(`"outbox":\\[.*"kind":"${kind}"`));

async function confirmUndoUntil(release: Release, write: RegExp) {
  const thread = await previewUndo(release);
  await release.killBefore(write, () => release.press(thread, 'Restore'));
}

async function sendUndo(release: Release, fault: Fault | 'hold') {
  const thread = await previewUndo(release);
  await Promise.all([release.spoil('versions.restore', fault), release.press(thread, 'Restore')]);
}

function deploy(release: Release) {
  release.meanwhile('deploy Release 1');
  return offer(release, 'release', 'Roll back');
}

async function previewRollback(release: Release) {
  const thread = await deploy(release);
  await release.press(thread, 'Roll back');
  await release.offering(thread, 'Cancel');
  return thread;
}

async function confirmRollbackUntil(release: Release, write: RegExp) {
  const thread = await previewRollback(release);
  await release.killBefore(write, () => release.press(thread, 'Roll back'));
}

async function sendRollback(release: Release, method: Parameters<Release['spoil']>[0], fault: Fault | 'hold') {
  const thread = await previewRollback(release);
  await Promise.all([release.spoil(method, fault), release.press(thread, 'Roll back')]);
}

/** Receipts, Undo and Roll back, on their way between a thread and the app's owner. */
export const CHANGE_STATES = {
  'change-unreported': {
    async reach(release) {
      await release.refuseWrites(/app-writers.*"endedAt":/);
      await answered(release, 'change');
    },
    holds: { 2: [lane('thread', /"works":\[\{.*"endedAt":/)] },
  },
  'receipt-in-outbox': {
    reach: (release) => release.killBefore(entry('receipt'), () => release.ask('change')),
    holds: { 2: [letter('receipt')] },
  },
  'receipt-unread': {
    reach: (release) => release.killBefore(lane('thread', /"type":"receipt"/), () => release.ask('change')),
    holds: { 2: [unread('receipt')] },
  },
  'receipt-delayed': {
    async reach(release) {
      const { turns } = release.google;
      release.fault = ({ method }) =>
        method === 'changelogs.list' && turns.length > 0 ? { error: 'PERMISSION_DENIED' } : undefined;
      await release.shown(release.ask('change'), 'changelog');
    },
    holds: { 2: [/"type":"delay"/, lane('app', /"warned":\["/)] },
  },
  'ledger-page': {
    async reach(release) {
      await offer(release, 'change', 'Undo', 'UMEMBER');
      release.meanwhile('edit the guardrail 100 times');
      await release.rest();
    },
    holds: { 2: [/ledger-page:.*"asker":\{"id":"UMEMBER"/] },
  },
  'changes-list': {
    async reach(release) {
      await offer(release, 'change', 'Undo', 'UMEMBER');
      await release.slack.command('/arc changes');
      await release.slack.click(await release.told('UEDITOR', 'Recent changes'), 'Diff');
      await release.told('UEDITOR', 'Back to the list');
      await release.slack.command('/arc changes', { user: 'UMEMBER' });
      await release.told('UMEMBER', 'Recent changes');
    },
    holds: { 2: [/"type":"changes"/, /"type":"change-diff"/] },
  },

  'undo-ordered': { reach: (release) => confirmUndoUntil(release, entry('undo')), holds: { 2: [ordered('undo')] } },
  'undo-unread': { reach: (release) => confirmUndoUntil(release, undoAt('waiting')), holds: { 2: [unread('undo')] } },
  'undo-unsent': {
    reach: (release) => confirmUndoUntil(release, undoAt('sent')),
    holds: { 2: [undoAt('waiting'), /app-status:.*"closedBy"/] },
  },
  'undo-sent-and-arrived': {
    async reach(release) {
      await sendUndo(release, ANSWER_LOST);
      await release.until('the restore', () => release.google.jobs.size);
      release.meanwhile('finish the job');
    },
    holds: { 2: [undoAt('sent')] },
  },
  'undo-sent-and-lost': { reach: (release) => sendUndo(release, 'hold'), holds: { 2: [undoAt('sent')] } },
  'undo-checking': {
    async reach(release) {
      await startRestore(release, await previewUndo(release));
      release.meanwhile('finish the job');
      await release.spoil('versions.get', 'hold');
    },
    holds: { 2: [undoAt('checking')] },
  },
  'undo-in-outbox': {
    async reach(release) {
      await startRestore(release, await previewUndo(release));
      await release.killBefore(entry('discarded'), () => release.meanwhile('finish the job'));
    },
    holds: { 2: [letter('discarded'), letter('undo-state'), lane('app', /"reports":\[\{/)] },
  },
  'undo-blocked': {
    async reach(release) {
      const thread = await previewUndo(release);
      await begin(release);
      await release.press(thread, 'Restore');
      // An Undo waits for two minutes.
      await release.offering(thread, 'Retry', 150_000);
    },
    holds: { 2: [/"outcome":\{"kind":"blocked"/] },
  },

  'rollback-receipt': { reach: deploy, holds: { 2: [/"type":"receipt".*"moves":\[\{/] } },
  'rollback-preview': { reach: previewRollback, holds: { 2: [/"type":"rollback".*"stage":"open"/] } },
  'rollback-ordered': {
    reach: (release) => confirmRollbackUntil(release, entry('rollback')),
    holds: { 2: [ordered('rollback')] },
  },
  'rollback-unread': {
    reach: (release) => confirmRollbackUntil(release, rollbackAt('waiting')),
    holds: { 2: [unread('rollback')] },
  },
  'rollback-unsent': {
    reach: (release) => sendRollback(release, 'deployments.get', 'hold'),
    holds: { 2: [rollbackAt('waiting')] },
  },
  'rollback-sent-and-arrived': {
    reach: (release) => sendRollback(release, 'deployments.patch', ANSWER_LOST),
    holds: { 2: [rollbackAt('sent')] },
  },
  'rollback-sent-and-lost': {
    reach: (release) => sendRollback(release, 'deployments.patch', 'hold'),
    holds: { 2: [rollbackAt('sent')] },
  },
  'rollback-accepted': {
    async reach(release) {
      await sendRollback(release, 'deployments.patch', { after: true, delayMs: 200 });
      await release.spoil('deployments.get', 'hold');
    },
    holds: { 2: [rollbackAt('accepted')] },
  },
  'rollback-in-outbox': {
    reach: (release) => confirmRollbackUntil(release, entry('rollback-ended')),
    holds: { 2: [letter('rollback-ended')] },
  },
  'rollback-done': {
    async reach(release) {
      const thread = await previewRollback(release);
      await watch(release);
      await release.feedLooked();
      await release.press(thread, 'Roll back');
      await release.shown(thread, 'Rolled back by');
    },
    holds: { 2: [lane('app', /"source":\{"kind":"rollback"/), lane('feed', /"open":\[\]/)] },
  },
} satisfies Record<string, State>;
