import { controlsOf } from './block-kit.js';
import type { Block, Control, FormValues, Json } from './types.js';
import { textOf } from './visible-text.js';

const optionsOf = (control: Block): Block[] =>
  control.options ?? control.option_groups?.flatMap((group) => group.options ?? []) ?? [];

function optionOf(control: Block, name: string): Block | undefined {
  const options = optionsOf(control);
  return options.find((option) => option.value === name) ?? options.find((option) => textOf(option.text) === name);
}

/** A control's state once `given` is entered. Without it the control keeps its initial value. */
function stateOf(control: Block, given?: string | string[]): Json {
  const { type = '' } = control;
  const names = given === undefined ? undefined : [given].flat();
  if (type === 'users_select') return { type, selected_user: names?.[0] ?? null };
  if (optionsOf(control).length === 0) return { type, value: (names ? names[0] : control.initial_value) || null };
  const chosen = names?.map((name) => {
    const option = optionOf(control, name);
    if (!option) throw new Error(`There is no option "${name}"`);
    return option;
  });
  if (type === 'checkboxes' || type.startsWith('multi_')) {
    return { type, selected_options: chosen ?? control.initial_options ?? [] };
  }
  return { type, selected_option: (chosen ? chosen[0] : control.initial_option) ?? null };
}

/** The entry of `actions` that using this control sends. */
export function actionOf(blocks: Block[], wanted: Control): Json {
  const labels: string[] = [];
  for (const block of blocks) {
    for (const control of controlsOf(block)) {
      const isButton = control.type === 'button';
      const own = isButton ? [textOf(control.text)] : optionsOf(control).map((option) => textOf(option.text));
      labels.push(...own);
      const byLabel = typeof wanted === 'string';
      if (
        byLabel ? !own.includes(wanted) : block.block_id !== wanted.blockId || control.action_id !== wanted.actionId
      ) {
        continue;
      }
      const ids = { block_id: block.block_id, action_id: control.action_id };
      if (isButton) return { ...ids, type: 'button', text: control.text, value: control.value, style: control.style };
      return { ...ids, ...stateOf(control, byLabel ? wanted : wanted.option) };
    }
  }
  throw new Error(`There is no ${JSON.stringify(wanted)} among ${JSON.stringify(labels)}`);
}

/** A view's `state.values`, and what Slack's own client would object to before sending it. */
export function fillIn(blocks: Block[], given: FormValues): { values: Json; errors: Record<string, string> } {
  const values: Json = {};
  const errors: Record<string, string> = {};
  const unused = new Set(Object.keys(given));
  for (const { type, block_id: blockId = '', label, element, optional } of blocks) {
    if (type !== 'input' || !element) continue;
    const actionId = element.action_id ?? '';
    const key = [blockId, textOf(label), actionId].find((name) => Object.hasOwn(given, name));
    if (key !== undefined) unused.delete(key);
    const state = stateOf(element, key === undefined ? undefined : given[key]);
    values[blockId] = { [actionId]: state };
    const filled =
      state.value ??
      state.selected_user ??
      state.selected_option ??
      (state.selected_options as Block[] | undefined)?.[0];
    if (!filled && !optional) errors[blockId] = 'Please complete this required field.';
    if (textOf(state.value).length > Number(element.max_length ?? 3000)) errors[blockId] = 'This is too long.';
  }
  if (unused.size > 0) throw new Error(`The form has no input ${JSON.stringify([...unused])}`);
  return { values, errors };
}
