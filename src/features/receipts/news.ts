import { setImmediate } from 'node:timers/promises';
import { noteForArc } from '../../conversation/ledger/note.js';
import type { Thread } from '../../conversation/thread.js';
import { lastSegment } from '../../google/names.js';
import { reach, type App } from '../../studio/app.js';
import { diffOf } from '../../studio/compare/moves.js';
import type { ReceiptNews } from '../../studio/news.js';
import { isDiscarded, mayUndo, type Discard, type Item, type Receipt } from '../../studio/receipt.js';
import { dependentsSentence, titleOf } from '../../studio/wording.js';
import { utcTime } from '../../ui/blocks.js';
import { sendFile } from '../files/index.js';
import { noteReleaseOffer } from '../releases/index.js';
import { noteMoved } from '../rollback/index.js';
import { RECEIPTS } from './spec.js';

const MOST_ITEMS = 25;
const MOST_DIFF_CHARS = 2_500;
const MOST_INLINE_CHARS = 8_000;
/** The file waits in the thread's record until it is uploaded. */
const MOST_FILE_CHARS = 1_000_000;

function fileEntry(item: Item, diff: string | undefined): string {
  const flags = [
    item.doubt && 'uncertain whose',
    item.lacksApproval && (item.mayBeApproved ? 'perhaps no approval' : 'no approval'),
    dependentsSentence(item),
  ];
  const heading = [titleOf(item), utcTime(item.at), ...flags].filter(Boolean).join(' · ');
  return `# ${heading}\n${diff ?? '(There is no room for this diff. /arc changes opens it.)'}\n`;
}

/** The items that the message shows, with the diffs that fit, and a file with everything. */
async function withDiffs(app: App, all: Item[]): Promise<{ items: Item[]; file: string }> {
  const items: Item[] = [];
  const file: string[] = [];
  let [inlineChars, fileChars] = [MOST_INLINE_CHARS, MOST_FILE_CHARS];
  for (const item of all) {
    const diff = fileChars > 0 ? await diffOf(app, item) : undefined;
    await setImmediate();
    fileChars -= diff?.length ?? 0;
    file.push(fileEntry(item, diff));
    if (items.length === MOST_ITEMS) continue;
    const fits = diff !== undefined && diff.length <= Math.min(MOST_DIFF_CHARS, inlineChars);
    if (fits) inlineChars -= diff.length;
    items.push(fits ? { ...item, diff } : item);
  }
  return { items, file: file.join('\n') };
}

/** Tells the thread's people, unless the Undo was in this thread, and Arc. */
function announce(thread: Thread, hits: { receipt: Receipt; discard: Discard }[]): void {
  if (hits.length === 0) return;
  const foreign = hits.filter(({ discard }) => !discard.by.isHere);
  const [first] = foreign;
  thread.tellArc(noteForArc(true));
  if (!first) return;
  const askers = [...new Map(foreign.map(({ receipt }) => [receipt.asker.id, receipt.asker])).values()];
  const titles = foreign.flatMap(({ receipt }) =>
    receipt.items.filter((item) => isDiscarded(receipt, item.sequence)).map(titleOf),
  );
  const { app } = first.receipt;
  const { by } = first.discard;
  thread
    .part(RECEIPTS)
    .show({ type: 'discarded', id: thread.newPanelId(), askers, by, app, titles: [...new Set(titles)] });
}

export async function showReceipt(
  thread: Thread,
  { receipt: whole, reference, principal }: ReceiptNews<'receipt'>,
): Promise<void> {
  const { show, find } = thread.part(RECEIPTS);
  if (await find('receipt', whole.id)) return;
  const { items, file } = await withDiffs(reach(thread, thread.link.app, principal), whole.items);
  const rest = whole.items.slice(items.length);
  const hasFile = rest.length > 0 || items.some((item) => item.diff === undefined);
  const receipt = {
    ...whole,
    items,
    hasFile,
    moreUnapproved: rest.filter((item) => item.lacksApproval && !item.mayBeApproved).length,
  };
  thread.copies.follow(receipt.id, `turn/${reference}`);
  show(receipt);
  thread.kept.add(receipt);
  if (receipt.mayRelease) noteReleaseOffer(thread, receipt.id);
  const [move, another] = receipt.moves;
  const button = { panelId: receipt.id, verb: 'rollback', index: move?.sequence };
  if (move) noteMoved(thread, another ? undefined : lastSegment(move.path), button);
  if (hasFile) sendFile(thread, `Changes to ${receipt.app.label}.diff`, file);
  announce(
    thread,
    receipt.discards.map((discard) => ({ receipt, discard })),
  );
}

export async function showDelay(thread: Thread, { reference, state }: ReceiptNews<'receipt-delayed'>): Promise<void> {
  const { find, show, update } = thread.part(RECEIPTS);
  const id = `${thread.root}/${reference}-delay`;
  const shown = await find('delay', id);
  if (shown) update(shown, { state });
  else if (state.kind !== 'read') show({ type: 'delay', id, app: thread.link.app, reference, state });
}

export async function markDiscarded(thread: Thread, { receipts }: ReceiptNews<'discarded'>): Promise<void> {
  const { find, update } = thread.part(RECEIPTS);
  const found = await Promise.all(
    receipts.map(async ({ id, ...discard }) => ({ receipt: await find('receipt', id), discard })),
  );
  const hits = found.flatMap(({ receipt, discard }) =>
    receipt && !receipt.discards.some(({ undo }) => undo === discard.undo) ? [{ receipt, discard }] : [],
  );
  for (const { receipt, discard } of hits) update(receipt, { discards: [...receipt.discards, discard] });
  announce(thread, hits);
}

export async function loseUndo(thread: Thread, receiptId: string, kind: 'gone' | 'overtaken'): Promise<void> {
  const { find, update } = thread.part(RECEIPTS);
  const receipt = await find('receipt', receiptId);
  if (receipt && mayUndo(receipt)) update(receipt, { point: undefined, noUndo: { kind } }, 'tidy');
}
