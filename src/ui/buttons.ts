import type { Button, KnownBlock } from '@slack/types';
import { actions, oneLine, plain } from './blocks.js';
import { LIMITS } from './limits.js';

/**
 * Makes the buttons of one panel. A verb names what a button does, and must have a handler in the panel's kind. Verbs
 * stand in Slack for good: add to them, and never rename one.
 */
export type Buttons<Verb extends string> = (
  verb: Verb,
  label: string,
  options?: { index?: number; style?: Button['style'] },
) => Button;

/** `value` is only a reference: what a click does comes from the stored panel. */
export function buttonsFor(value: string): Buttons<string> {
  return (verb, label, { index, style } = {}) => ({
    type: 'button',
    action_id: `arc_${verb}${index === undefined ? '' : `_${index}`}`,
    value,
    text: plain(oneLine(label, LIMITS.buttonChars)),
    style,
  });
}

export function confirmButtons(button: Buttons<'confirm' | 'cancel'>, label: string): KnownBlock[] {
  return actions(button('confirm', label, { style: 'danger' }), button('cancel', 'Cancel'));
}
