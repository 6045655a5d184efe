import type { Visitor } from '../../access/policy.js';
import type { Question } from '../../google/events.js';
import { say, STALE } from '../../view/answers.js';
import type { Message } from '../../view/blocks.js';
import { cardOutcome, guardsAction } from '../../view/card.js';
import { answerForm } from '../../view/forms.js';
import type { CardPanel } from '../../view/panel.js';
import type { EntryOf, FormAnswer, Origin } from '../entry.js';
import { permit, Refused } from '../gate.js';
import { enqueue, ensureRoom } from '../queue.js';
import type { Thread } from '../thread.js';
import { isExpired, setCardState } from './cards.js';

const SKIPS = {
  skip: 'Skip these questions for now.',
  defaults: 'Ask no further questions, and draft this with your own defaults.',
};

type Decision = Omit<NonNullable<CardPanel['decision']>, 'by'>;

function ensureAnswerable(thread: Thread, origin: Origin, visitor: Visitor, panel: CardPanel): void {
  if (panel.card) permit(thread, origin, visitor, guardsAction(panel) ? 'edit' : 'steer', panel.asker.id);
  else permit(thread, origin, visitor, 'ask');
  if (panel.state === 'open' && isExpired(panel)) setCardState(thread, panel, 'expired');
  if (panel.state !== 'open') throw new Refused(say(`This card takes no more answers. ${cardOutcome(panel)}`));
  ensureRoom(thread);
}

function decide(
  thread: Thread,
  visitor: Visitor,
  panel: CardPanel,
  decision: Decision,
  answer: boolean | string,
): undefined {
  const { card, id: cardId } = panel;
  panel.decision = { ...decision, by: { id: visitor.id, name: visitor.name } };
  setCardState(thread, panel, 'sending');
  if (!card) {
    enqueue(thread, { kind: 'text', text: String(answer), cardId }, visitor);
    return undefined;
  }
  const content = typeof answer === 'boolean' ? { confirmed: answer } : { answerText: answer };
  enqueue(
    thread,
    {
      kind: 'decision',
      cardId,
      asker: panel.asker,
      tool: card.tool,
      targets: card.targets.map((target) => target.resource).filter(Boolean),
      answer: { confirmationId: card.confirmationId, ...content },
    },
    visitor,
  );
  return undefined;
}

/** In the console's own format, which is what Arc is used to. */
function answerQuestions(thread: Thread, visitor: Visitor, panel: CardPanel, answers: FormAnswer[]): undefined {
  const given = (question: Question, index: number, field: 'title' | 'submitText'): string => {
    const { option: position = -1, words } = answers[index] ?? {};
    const option = question.options[position];
    return [option?.[field] ?? option?.title, words?.trim()].filter(Boolean).join('\n') || '(skipped)';
  };
  const text = panel.questions
    .map((question, index) => `> ${question.question}\n${given(question, index, 'submitText')}`)
    .join('\n\n');
  const words = panel.questions.map((question, index) => given(question, index, 'title')).join('; ');
  return decide(thread, visitor, panel, { verb: 'answered', words }, text);
}

export async function onCardClick(
  thread: Thread,
  entry: EntryOf<'click'>,
  visitor: Visitor,
  panel: CardPanel,
): Promise<Message | undefined> {
  ensureAnswerable(thread, entry, visitor, panel);
  const { verb, index: option = -1 } = entry;
  if (verb === 'form') {
    const opened = await thread.services.chat.openForm(
      entry.triggerId,
      answerForm(panel, entry.channel),
      thread.signal,
    );
    return opened ? undefined : say('The form could not be opened in time. Press the button again.');
  }
  if (panel.questions.length === 0) {
    if (verb !== 'approve' && verb !== 'decline') return STALE;
    return decide(thread, visitor, panel, { verb: verb === 'approve' ? 'approved' : 'declined' }, verb === 'approve');
  }
  if (verb === 'skip' || verb === 'defaults') return decide(thread, visitor, panel, { verb: 'skipped' }, SKIPS[verb]);
  return verb === 'choose' && panel.questions[0]?.options[option]
    ? answerQuestions(thread, visitor, panel, [{ option }])
    : STALE;
}

export async function onForm(thread: Thread, entry: EntryOf<'form'>, visitor: Visitor): Promise<Message | undefined> {
  const panel = await thread.persist(() => thread.display.find(entry.panelId));
  if (panel?.type !== 'card') return STALE;
  ensureAnswerable(thread, entry, visitor, panel);
  if (panel.questions.length > 0) return answerQuestions(thread, visitor, panel, entry.answers);
  const words = entry.answers[0]?.words?.trim();
  return words
    ? decide(thread, visitor, panel, { verb: 'answered', words }, words)
    : say('The reply was empty, so the card still waits.');
}
