import type { KnownBlock, ModalView, PlainTextOption } from '@slack/types';
import type { Question } from '../google/events.js';
import { context, oneLine, plain, section } from './blocks.js';
import { LIMITS } from './limits.js';
import type { CardPanel } from './panel.js';

export const ANSWER_FORM = 'arc_answer';
export const QUESTION_FORM = 'arc_question';

function modal(callbackId: string, title: string, reference: string, blocks: KnownBlock[]): ModalView {
  return {
    type: 'modal',
    callback_id: callbackId,
    private_metadata: reference,
    title: plain(title),
    submit: plain('Send'),
    close: plain('Cancel'),
    blocks,
  };
}

function wordsInput(index: number, label: string, optional: boolean): KnownBlock {
  return {
    type: 'input',
    block_id: `words_${index}`,
    optional,
    label: plain(label, LIMITS.inputLabelChars),
    element: { type: 'plain_text_input', action_id: 'value', multiline: !optional },
  };
}

function questionInputs(question: Question, index: number): KnownBlock[] {
  if (question.options.length === 0) return [wordsInput(index, question.question, true)];
  const asRadio = question.options.length <= LIMITS.radioOptions;
  const options = question.options
    .slice(0, LIMITS.selectOptions)
    .map(({ title, details }, position): PlainTextOption => ({
      text: plain(title, LIMITS.optionChars),
      value: String(position),
      ...(details && { description: plain(details, LIMITS.optionChars) }),
    }));
  // What an option has no room for goes into the hint, so that nobody chooses on half a sentence.
  const clipped = question.options.filter(
    ({ title, details = '' }) => Math.max(title.length, details.length) > LIMITS.optionChars,
  );
  const hint = clipped.map(({ title, details = '' }) => `${title}: ${details}`).join('\n');
  return [
    {
      type: 'input',
      block_id: `choice_${index}`,
      optional: true,
      label: plain(question.question, LIMITS.inputLabelChars),
      ...(hint && { hint: plain(hint, LIMITS.inputLabelChars) }),
      element: { type: asRadio ? 'radio_buttons' : 'static_select', action_id: 'value', options },
    },
    wordsInput(index, 'Or in your own words', true),
  ];
}

export function answerForm(panel: CardPanel, channel: string): ModalView {
  const blocks =
    panel.questions.length === 0
      ? [
          wordsInput(0, 'Your reply', false),
          context(plain('A reply in words does not approve. Arc drops the action and follows your text.')),
        ]
      : [
          ...panel.questions.slice(0, LIMITS.formQuestions).flatMap(questionInputs),
          context(plain('Leave a question empty to skip it.')),
        ];
  return modal(ANSWER_FORM, 'Answer Arc', `${channel} ${panel.id}`, blocks);
}

/** For the message shortcut. `draft` refers to the stored message. */
export function questionForm(channel: string, draft: string, excerpt: string): ModalView {
  return modal(QUESTION_FORM, 'Ask Arc about this', `${channel} ${draft}`, [
    section(plain(`“${oneLine(excerpt, 300)}”`)),
    wordsInput(0, 'Your question', false),
    context(plain("Arc answers in this message's thread, where everyone in the conversation can read it.")),
  ]);
}
