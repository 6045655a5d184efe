import { isObject, objectIn, type Json } from './shapes.js';

// Format 1 stored finished sentences where facts are stored now, and format 2 carried them along as `worded`.

export function wordsOf(value: unknown): string | undefined {
  return isObject(value) && value.kind === 'worded' ? String(value.text) : undefined;
}

export function noUndoFrom(text: string): Json | undefined {
  // A receipt says these by itself, from what it lists.
  if (/^Undone by |neither deployments/.test(text)) return undefined;
  if (text.includes('ARC_RESTORE_POINTS')) return { kind: 'off' };
  if (text.includes('in time')) return { kind: 'slow' };
  if (/may not|appVersions/.test(text)) return { kind: 'denied', permission: 'ces.appVersions.create' };
  return { kind: 'failed' };
}

export function choiceFrom(text: string): Json | undefined {
  const [, chooser, chosen] = /^(.*?) chose: ([^]*)$/.exec(text) ?? [];
  if (chooser) return { kind: 'suggestion', by: { id: '', name: chooser }, text: chosen };
  const [, verb, name] = /^(Retried|Dismissed) by (.*)\.$/.exec(text) ?? [];
  return name ? { kind: verb === 'Retried' ? 'retry' : 'dismiss', by: { id: '', name } } : undefined;
}

export function withUndoer(receipt: Json): Json {
  const name = /^Undone by (.*)\.$/.exec(wordsOf(receipt.noUndo) ?? '')?.[1];
  return name
    ? { ...receipt, discards: [{ undo: '', by: { name, isHere: true }, sequences: receipt.inDraft }] }
    : receipt;
}

function comparisonOf(previous: unknown): string[] {
  if (!isObject(previous)) return [];
  const named = (label: string, names: unknown): string[] =>
    Array.isArray(names) && names.length > 0 ? [`${label}: ${names.join(', ')}`] : [];
  return [
    `Previous run: ${String(previous.passed)} of ${String(previous.total)} passed.`,
    ...named('🔴 Newly failing', previous.newlyFailing),
    ...named('🟢 Newly passing', previous.newlyPassing),
  ];
}

/** A panel that ended in a sentence has no button left, and becomes a notice of that sentence. */
export function asNotice(panel: Json): Json | undefined {
  const { id, label, status, ending, summary, state, previous, discards } = panel;
  const last = [status, ending, summary, objectIn(state).outcome].map(wordsOf).find((text) => text !== undefined);
  if (last === undefined) return undefined;
  const listed = (Array.isArray(discards) ? discards : [])
    .map(objectIn)
    .map(({ action, type, name }) => [action, type, name].join(' '));
  const head = listed.length > 0 ? `Undo of: ${listed.join('; ')}` : label;
  return { type: 'notice', id, text: [head, last, ...comparisonOf(previous)].filter(Boolean).join('\n') };
}
