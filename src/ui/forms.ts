import type { KnownBlock, ModalView } from '@slack/types';
import { plain } from './blocks.js';
import { LIMITS } from './limits.js';

/** `name` and `reference` come back with the answers. Forms outlive a release, so never change a name. */
export interface FormAddress {
  name: `arc_${string}`;
  channel: string;
  reference: string;
}

export function modal({ name, channel, reference }: FormAddress, title: string, blocks: KnownBlock[]): ModalView {
  return {
    type: 'modal',
    callback_id: name,
    private_metadata: `${channel} ${reference}`,
    title: plain(title),
    submit: plain('Send'),
    close: plain('Cancel'),
    blocks,
  };
}

/** A text field, which comes back as the `words` of answer number `index`. */
export function wordsInput(index: number, label: string, optional: boolean): KnownBlock {
  return {
    type: 'input',
    block_id: `words_${index}`,
    optional,
    label: plain(label, LIMITS.inputLabelChars),
    element: { type: 'plain_text_input', action_id: 'value', multiline: !optional },
  };
}

/** A menu of the workspace's people, which comes back as the `person` of answer number `index`. */
export function personInput(index: number, label: string): KnownBlock {
  return {
    type: 'input',
    block_id: `person_${index}`,
    label: plain(label, LIMITS.inputLabelChars),
    element: { type: 'users_select', action_id: 'value' },
  };
}
