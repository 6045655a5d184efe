import { noUndoFrom, wordsOf } from './sentences.js';
import { isObject, type Json } from './shapes.js';

/** These hold Arc's or people's own JSON, or blocks for Slack. */
const FOREIGN = new Set(['said', 'variables', 'messages', 'metadata', 'content']);

function migrateField(key: string, value: Json): unknown {
  const worded = wordsOf(value);
  if (key === 'noUndo' && worded !== undefined) return noUndoFrom(worded);
  if (key === 'source' && value.kind === 'rollback') return { ...value, kind: 'write' };
  if (key === 'credit' && value.kind === 'rollback') return { ...value, kind: 'write', title: 'Roll back' };
  if (['attempt', 'draft'].includes(key) && value.state === 'late')
    return { state: 'refused', failure: { source: 'bot', reason: 'TOO_LATE' } };
  // Format 1 had told the asker in a message of its own.
  if (key === 'body' && value.kind === 'result' && !value.news) return { ...value, news: { label: 'Background work' } };
  return migrateSmallValues(value);
}

/** Changes the small values that many kinds of record hold, wherever they stand. */
export function migrateSmallValues(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(migrateSmallValues);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [
      key,
      FOREIGN.has(key) ? field : isObject(field) ? migrateField(key, field) : migrateSmallValues(field),
    ]),
  );
}

/** Work accounts only for the entries after its mark, so those that format 1 has given a receipt move the mark. */
export function migrateWork({ listed, ...work }: Json): Json {
  const sequences = Array.isArray(listed) ? listed.map(Number) : [];
  return sequences.length > 0 ? { ...work, mark: Math.max(Number(work.mark ?? 0), ...sequences) } : work;
}
