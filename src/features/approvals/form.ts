import type { KnownBlock, ModalView, PlainTextOption } from '@slack/types';
import type { Question } from '../../google/events.js';
import { context, plain } from '../../ui/blocks.js';
import { modal, wordsInput, type FormAddress } from '../../ui/forms.js';
import { LIMITS } from '../../ui/limits.js';
import type { CardPanel } from './spec.js';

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

export function answerForm(panel: CardPanel, address: FormAddress): ModalView {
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
  return modal(address, 'Answer Arc', blocks);
}
