import type { Thread } from '../../conversation/thread.js';
import type { Receipt } from './receipts/panel.js';
import { receiptMarkdown } from './receipts/view.js';
import { rollbackMarkdown } from './rollback/view.js';
import { CHANGES } from './spec.js';
import { undoMarkdown } from './undo/view.js';

const MOST_REMEMBERED = 200;

type Shown = { type: 'receipt' | 'undo' | 'rollback'; id: string };

/** Finished panels leave the thread's record, so an export needs a list of them. */
export function remember(thread: Thread, { type, id }: Shown): void {
  const { state } = thread.part(CHANGES);
  state.shown = [...state.shown, { type, id, at: Date.now() }].slice(-MOST_REMEMBERED);
}

/** The session's receipts, oldest first. */
export async function shownReceipts(thread: Thread): Promise<Receipt[]> {
  const { state, find } = thread.part(CHANGES);
  const found = await Promise.all(
    state.shown.filter(({ type }) => type === 'receipt').map(({ id }) => find('receipt', id)),
  );
  return found.filter((each) => each !== undefined);
}

async function markdownOf(thread: Thread, { type, id }: Shown): Promise<string | undefined> {
  const panel = await thread.part(CHANGES).find(type, id);
  if (panel?.type === 'receipt') return receiptMarkdown(panel);
  return panel?.type === 'undo' ? undoMarkdown(panel) : panel && rollbackMarkdown(panel);
}

/** The session's receipts, Undos and Roll backs as they stand now, oldest first. */
export async function receiptsOf(thread: Thread): Promise<{ at: number; markdown: string }[]> {
  const { shown } = thread.part(CHANGES).state;
  const all = await Promise.all(shown.map(async (each) => ({ at: each.at, markdown: await markdownOf(thread, each) })));
  return all.flatMap(({ at, markdown }) => (markdown ? [{ at, markdown }] : []));
}
