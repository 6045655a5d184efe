import { asNotice, choiceFrom, withUndoer, wordsOf } from './sentences.js';
import { objectIn, type Json, type Posting } from './shapes.js';
import { rollbackPanel, undoPanel } from './writes.js';

const SOMEBODY = { id: '', name: 'somebody' };

/** Whether its asker was an editor was not kept, so everybody who could not approve it still cannot. */
function migrateCard({ involved = [], authors = [], ...card }: Json): Json {
  const status = objectIn(card.status);
  return {
    ...card,
    speaker: card.asker,
    involved: [involved, authors].flat(),
    status: status.state === 'displaced' ? { ...status, by: status.by ?? SOMEBODY } : status,
  };
}

function migratePanel(panel: Json): Json {
  const choice = wordsOf(panel.choice);
  switch (panel.type) {
    case 'reply':
      return choice === undefined ? panel : { ...panel, choice: choiceFrom(choice) };
    case 'card':
      return migrateCard(panel);
    case 'receipt':
      return withUndoer(panel);
    case 'undo':
      return asNotice(panel) ?? undoPanel(panel);
    case 'rollback':
      return rollbackPanel(panel);
    default:
      return asNotice(panel) ?? panel;
  }
}

export function migratePosting(posting: Posting): Posting {
  return { ...posting, panel: migratePanel(posting.panel) };
}

/** The board of waiting cards. Format 1 had no names on it, and a card's title before its thread's. */
export function migrateWaiting(item: Json): Json {
  const cards = item.cards as Json[];
  if (cards.every((card) => card.title)) return item;
  const [title, ...rest] = String(item.title).split(': ');
  const named = cards.map((card) => ({ ...card, title, asker: { ...SOMEBODY, id: objectIn(card.asker).id } }));
  return { ...item, title: rest.join(': '), cards: named };
}
