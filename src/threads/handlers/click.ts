import type { Visitor } from '../../access/policy.js';
import { STALE } from '../../view/answers.js';
import type { Message } from '../../view/blocks.js';
import { onPreviewClick, previewUndo } from '../changes/undo.js';
import type { EntryOf } from '../entry.js';
import type { Thread } from '../thread.js';
import { onCardClick } from './answers.js';
import { onForgetClick } from './forget.js';
import { onOfferClick } from './offers.js';
import { stopThread } from './stop.js';

/** A click only says which button of which panel. What that means comes from the stored panel. */
export async function onClick(thread: Thread, entry: EntryOf<'click'>, visitor: Visitor): Promise<Message | undefined> {
  if (entry.verb === 'stop') return stopThread(thread, entry, visitor, { panelId: entry.panelId });
  const panel = await thread.persist(() => thread.display.find(entry.panelId));
  if (!thread.record.link) return STALE;
  switch (panel?.type) {
    case 'reply':
      return onOfferClick(thread, entry, visitor, panel);
    case 'card':
      return onCardClick(thread, entry, visitor, panel);
    case 'receipt':
      return previewUndo(thread, entry, visitor, panel);
    case 'undo':
      return onPreviewClick(thread, entry, visitor, panel);
    case 'forget':
      return onForgetClick(thread, entry, visitor, panel);
    default:
      return STALE;
  }
}
