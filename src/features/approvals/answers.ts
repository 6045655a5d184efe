import type { Rule } from '../../access/policy.js';
import { bars } from '../../access/two-editors.js';
import { confirming } from '../../conversation/confirmed/preview.js';
import { threadPanel } from '../../conversation/feature.js';
import { showForm } from '../../conversation/form.js';
import { askForApproval, onlyAsker } from '../../conversation/sharing/ask.js';
import type { Thread } from '../../conversation/thread.js';
import type { Question } from '../../google/events.js';
import type { Action, Answer, Visitor } from '../../runtime/action.js';
import type { Press } from '../../runtime/panels.js';
import type { FormAnswer } from '../../slack/events/intake.js';
import { say, STALE } from '../../ui/answers.js';
import type { Message } from '../../ui/blocks.js';
import { askingForRelease } from '../releases/index.js';
import { isExpired, moveCard } from './cards.js';
import { barredFrom } from './deciders.js';
import { answerForm } from './form.js';
import { asShared } from './sharing.js';
import {
  APPROVALS,
  guardsAction,
  isWaiting,
  needsRelease,
  offersRelease,
  ownerOf,
  RELEASE_NOTE,
  type CardPanel,
  type Decision,
} from './spec.js';
import { cardOutcome, decidersSentence, renderCard, renderCopy } from './view.js';

const UNANSWERED = '(skipped)';
const SKIPS = {
  skip: 'Skip these questions for now.',
  defaults: 'Ask no further questions, and draft this with your own defaults.',
};

export function whoAnswers(panel: CardPanel): Rule {
  const { status } = panel;
  if (status.state === 'sending' && ['withdrawn', 'replaced'].includes(status.decision.verb))
    return { owner: status.decision.by.id };
  return guardsAction(panel) ? 'decide' : { owner: panel.asker.id };
}

/** `answer` runs only while the card is open. */
function whileOpen(thread: Thread, panel: CardPanel, answer: () => Answer | Promise<Answer>): Action {
  function run(): Answer | Promise<Answer> {
    if (panel.status.state === 'open' && isExpired(thread, panel)) moveCard(thread, panel, { state: 'expired' });
    if (panel.status.state !== 'open')
      return say(`This card takes no more answers. ${cardOutcome(panel, panel.status)}`);
    thread.ensureRoom();
    return answer();
  }
  return { may: whoAnswers(panel), run };
}

function decide(
  thread: Thread,
  panel: CardPanel,
  { cause }: Visitor,
  decision: Omit<Decision, 'by'>,
  answer: boolean | string,
): void {
  const { enqueue } = thread.part(APPROVALS);
  const { card, id: cardId, speaker } = panel;
  // Whoever began the work may approve what a second editor's words led to. The change is then that editor's.
  const asker = answer === true && panel.app.production && cause.by.id === panel.asker.id ? speaker : panel.asker;
  moveCard(thread, panel, { state: 'sending', decision: { ...decision, by: cause.by } });
  if (!card) return enqueue({ kind: 'options', text: String(answer), cardId, asker }, cause);
  if (needsRelease(panel)) thread.tellArc(RELEASE_NOTE, 'beside');
  const { confirmationId, tool } = card;
  const content = typeof answer === 'boolean' ? { confirmed: answer } : { answerText: answer };
  const targets = card.targets.map((target) => target.resource).filter(Boolean);
  return enqueue({ kind: 'decision', cardId, asker, tool, targets, answer: { confirmationId, ...content } }, cause);
}

/** In the console's own format, which is what Arc is used to. */
function answerQuestions(thread: Thread, panel: CardPanel, visitor: Visitor, answers: FormAnswer[]): void {
  const given = (question: Question, index: number, field: 'title' | 'submitText'): string => {
    const { option: position = -1, words } = answers[index] ?? {};
    const option = question.options[position];
    return [option?.[field] ?? option?.title, words?.trim()].filter(Boolean).join('\n');
  };
  const text = panel.questions
    .map((question, index) => `> ${question.question}\n${given(question, index, 'submitText') || UNANSWERED}`)
    .join('\n\n');
  const titles = panel.questions.map((question, index) => given(question, index, 'title'));
  const words = titles.map((title) => title || UNANSWERED).join('; ');
  decide(thread, panel, visitor, titles.some(Boolean) ? { verb: 'answered', words } : { verb: 'skipped' }, text);
}

type Handler = (thread: Thread, panel: CardPanel, press: Press) => Action;

/** Why the person may not approve the card although they are an editor, if so. */
function whyNotSecond(thread: Thread, panel: CardPanel, user: string): Message | undefined {
  const barred = barredFrom(thread, panel);
  if (!guardsAction(panel) || !bars(barred, user)) return undefined;
  thread.audit({ kind: 'refusal', user, tool: panel.card.tool, outcome: 'not-second-person' });
  if (!barred.includes(user)) return say(decidersSentence(panel));
  const why =
    user === panel.speaker.id && user === panel.asker.id
      ? 'You asked for this'
      : 'You have sent Arc a request or a reply that led to this';
  return say(`${why}, and on a production app a second person must approve. ${decidersSentence(panel)}`);
}

function deciding(verb: 'approved' | 'declined'): Handler {
  const isYes = verb === 'approved';
  return (thread, panel, { visitor }) => ({
    ...whileOpen(thread, panel, () => {
      if (panel.questions.length > 0) return STALE;
      return (
        (isYes ? whyNotSecond(thread, panel, visitor.id) : undefined) ?? decide(thread, panel, visitor, { verb }, isYes)
      );
    }),
    ...(isYes &&
      guardsAction(panel) &&
      panel.status.state === 'open' &&
      confirming(thread, 'decide', visitor, { effect: offersRelease(panel) ? 'deploy' : 'change' })),
  });
}

/** Arc knows only yes and no, so to withdraw is to decline. */
const withdrawing: Handler = (thread, panel, { visitor }) => {
  const isTheirs = [panel.asker.id, ownerOf(panel).id].includes(visitor.id);
  return {
    ...whileOpen(thread, panel, () =>
      isTheirs
        ? decide(thread, panel, visitor, { verb: 'withdrawn' }, false)
        : onlyAsker(thread, panel.asker, visitor, 'can withdraw it. You can decline it.'),
    ),
    may: { owner: isTheirs ? visitor.id : panel.asker.id },
  };
};

const IN_ITS_PLACE =
  '(Note from the Slack bot: this was declined because a release is being asked for in Slack in its place. Do not deploy.)';

/** Asks for a release in the card's place. Whoever could decline or withdraw the card does so with that. */
const releasing: Handler = (thread, panel, { visitor }) =>
  askingForRelease(thread, visitor, () => {
    const mayEnd = visitor.isEditor || [panel.asker.id, ownerOf(panel).id].includes(visitor.id);
    if (panel.status.state !== 'open' || !mayEnd) return;
    thread.tellArc(IN_ITS_PLACE, 'beside');
    decide(thread, panel, visitor, { verb: 'replaced' }, false);
  });

function skipping(text: string): Handler {
  return (thread, panel, { visitor }) =>
    whileOpen(thread, panel, () =>
      panel.questions.length > 0 ? decide(thread, panel, visitor, { verb: 'skipped' }, text) : STALE,
    );
}

const IN_WORDS = 'Mention @Arc with your answer in the thread where Arc asked. Words approve nothing.';

export const cardKind = threadPanel({
  render: renderCard,
  renderCopy,
  isOpen: isWaiting,
  buttons: {
    approve: deciding('approved'),
    decline: deciding('declined'),
    withdraw: withdrawing,
    release: releasing,
    share: (thread, panel, { visitor }) =>
      askForApproval(thread, asShared(thread, panel), visitor, (picker) =>
        thread
          .part(APPROVALS)
          .privately({ type: 'picker', ...picker }, { user: visitor.id, channel: thread.place.channel }),
      ),
    skip: skipping(SKIPS.skip),
    defaults: skipping(SKIPS.defaults),
    choose: (thread, panel, { visitor, index: option = -1 }) =>
      whileOpen(thread, panel, () =>
        panel.questions[0]?.options[option] ? answerQuestions(thread, panel, visitor, [{ option }]) : STALE,
      ),
    form: (thread, panel, { triggerId, form }) =>
      whileOpen(thread, panel, () => showForm(thread, triggerId, answerForm(panel, form), { without: IN_WORDS })),
  },
  opensForm: (_, verb) => verb === 'form',
  form: (thread, panel, answers, visitor) =>
    whileOpen(thread, panel, () => {
      if (panel.questions.length > 0) return answerQuestions(thread, panel, visitor, answers);
      const words = answers[0]?.words?.trim();
      return words
        ? decide(thread, panel, visitor, { verb: 'answered', words }, words)
        : say('The reply was empty, so the card still waits.');
    }),
});
