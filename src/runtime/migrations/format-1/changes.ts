import { principal, worded, type Json, type Panel, type Thread } from './shapes.js';

interface Change {
  action: string;
  type: string;
  name: string;
  author: string;
  at: string;
  diff?: string;
  restorable: boolean;
  unapproved?: boolean;
  apart?: 'author' | 'thread';
}

interface Check extends Json {
  approval?: { by: Json; tool?: string; targets?: string[]; alone?: boolean };
  touched?: string[];
}

const timeOf = (change: Change): number => Date.parse(change.at) || 0;

/** Format 1 kept no entry numbers in a receipt. Negative ones stand in, which no real entry has. */
function migrateReceipt(panel: Panel, changes: Change[]): Json {
  const items = changes.map((change, index) => ({
    ...change,
    sequence: -1 - index,
    at: timeOf(change),
    path: '',
    inDraft: change.restorable,
    lacksApproval: !!change.unapproved,
    doubt: change.apart && {
      kind: 'uncertain',
      askers: [],
      author: change.apart === 'author' ? change.author : undefined,
    },
  }));
  return {
    ...panel,
    items,
    total: items.length,
    inDraft: items.filter((item) => item.inDraft).map((item) => item.sequence),
    isLate: panel.late,
    isBackground: panel.background,
    isCut: panel.cut,
    hasFile: changes.some((change) => change.diff === undefined),
    noUndo: worded(panel.noUndo),
  };
}

function migratePreview(panel: Panel, changes: Change[]): Json {
  const lines = (restorable: boolean): Json[] =>
    changes
      .filter((change) => change.restorable === restorable)
      .map((change) => ({ ...change, at: timeOf(change), credit: { kind: 'unrecorded', author: change.author } }));
  const states: Record<string, Json> = {
    open: { stage: 'open' },
    // Its request is still in the thread's queue, and names the editor when its time comes.
    running: { stage: 'waiting', by: { id: '', name: 'an editor' } },
    closed: { stage: 'closed', outcome: worded(panel.note ?? '') },
  };
  return {
    ...panel,
    discards: lines(true),
    stays: lines(false),
    count: lines(true).length,
    state: states[panel.state ?? 'closed'],
  };
}

export function migrateChangePanel(panel: Panel): Json {
  return (panel.type === 'receipt' ? migrateReceipt : migratePreview)(panel, panel.changes as Change[]);
}

const pathOf = (name: string): string => name.replace(/^projects\/.*?\/apps\/[^/]+\/?/, '');

/** A check did not keep which tools were called, so its work counts as not fully seen. */
function workOf({ approval, touched = [], ...check }: Check, key: unknown, listed: unknown): Json {
  return {
    ...check,
    key,
    principal,
    approver: approval?.by,
    card: approval && { tool: approval.tool, targets: approval.targets?.map(pathOf) },
    calls: approval?.alone === false ? ['another_tool'] : [],
    named: touched.map(pathOf),
    isUnseen: true,
    isBackground: check.background,
    noUndo: worded(check.noUndo),
    listed,
  };
}

/** The part of a thread's record that belongs to receipts and Undo. Pending checks become work for the app's ledger. */
export function changesPart({ current, checks = [], watches = [], listed }: Thread): Json {
  const isRestoring = current?.request.kind === 'undo' && current.stage !== 'preparing';
  const guard = current?.stage === 'concluded' ? undefined : current?.guard;
  const ended = checks
    .filter((check) => check.mayHaveChanged)
    .map((check, index) => workOf(check, `${String(check.reference)}.${index}`, listed));
  const running = watches.flatMap(({ panelId, check }) =>
    check
      ? [
          workOf(
            { ...check, background: true, startedAt: check.endedAt, endedAt: undefined, touched: [] },
            panelId,
            listed,
          ),
        ]
      : [],
  );
  return {
    works: [...ended, ...running],
    inherited: guard && { ...guard, noUndo: worded(guard.noUndo) },
    restore: isRestoring ? { operation: current.operation } : undefined,
  };
}
