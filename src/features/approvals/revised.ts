import type { Revision } from '../../conversation/hooks.js';
import type { Thread } from '../../conversation/thread.js';
import { typedText } from '../../conversation/typed-text.js';
import { clip } from '../../ui/blocks.js';
import { APPROVALS, MOST_WORDS_CHARS, type CardPanel } from './spec.js';

type Quoting = Pick<CardPanel, 'words' | 'isEdited' | 'isDisowned'>;

/** `words` is undefined after a deletion. */
function revised(old: Quoting, words: string | undefined, mayQuote: boolean): Quoting {
  if (words === undefined) return { words, isDisowned: true };
  return words === old.words ? {} : { words: old.words && mayQuote ? words : undefined, isEdited: true };
}

/**
 * Arc has the request, so its card stands. But the card and its copy show the message as it reads now, and say that
 * Arc had other words. What is written in private after the card was sent on stays private.
 */
export function reviseCards(thread: Thread, { ts, content, panels: quoting }: Revision): void {
  const { panels, state, update } = thread.part(APPROVALS);
  const text = content && clip(content.text, MOST_WORDS_CHARS);
  const words = content && clip(typedText(thread, content.text), MOST_WORDS_CHARS);
  if (state.words?.ts === ts && state.words.text !== text)
    state.words = { ...state.words, text: text ?? '', revised: content ? 'edited' : 'withdrawn' };
  if (state.facts.askedTs === ts) Object.assign(state.facts, revised(state.facts, words, true));
  const finished = quoting.filter((panel): panel is CardPanel => panel.type === 'card');
  for (const panel of new Set([...panels('card'), ...finished])) {
    if (panel.askedTs === ts) update(panel, revised(panel, words, !!panel.link || panel.route?.state === 'offered'));
  }
}
