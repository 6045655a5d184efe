import { useId, type ReactNode } from 'react';
import type { Block } from '../slack/types.js';
import { wordsOf } from './slack-block.js';

export function Options({ element }: { element: Block }): ReactNode {
  const options = element.options ?? element.option_groups?.flatMap((group) => group.options ?? []);
  return options?.map(({ value, text }) => (
    <option key={value} value={value}>
      {wordsOf(text)}
    </option>
  ));
}

/** Fields are named by their block, so that the form's data is the submission. */
function Field({ element, name, labelId }: { element: Block; name: string; labelId: string }): ReactNode {
  const { type = '' } = element;
  const initial = ([element.initial_option ?? element.initial_options ?? []].flat() as Block[]).map(
    (it) => it.value ?? '',
  );
  const named = { name, 'aria-labelledby': labelId };
  if (type === 'radio_buttons' || type === 'checkboxes') {
    return element.options?.map(({ value = '', text, description }) => (
      <label key={value} className="choice">
        <input
          type={type === 'checkboxes' ? 'checkbox' : 'radio'}
          name={name}
          value={value}
          defaultChecked={initial.includes(value)}
        />
        <span>
          {wordsOf(text)} <small>{wordsOf(description)}</small>
        </span>
      </label>
    ));
  }
  if (type.endsWith('static_select')) {
    const multiple = type.startsWith('multi_');
    return (
      <select {...named} multiple={multiple} defaultValue={multiple ? initial : initial[0]}>
        {!multiple && <option value="">{wordsOf(element.placeholder) || 'Choose'}</option>}
        <Options element={element} />
      </select>
    );
  }
  const typed = { ...named, placeholder: wordsOf(element.placeholder), defaultValue: wordsOf(element.initial_value) };
  return element.multiline ? <textarea {...typed} rows={3} /> : <input {...typed} type="text" />;
}

export function Input({ block, error }: { block: Block; error: string | undefined }): ReactNode {
  const labelId = useId();
  return (
    <fieldset className="field">
      <legend>
        <span id={labelId}>{wordsOf(block.label)}</span> {block.optional === true && <small>(optional)</small>}
      </legend>
      {block.element && (
        <Field key={block.block_id} element={block.element} name={block.block_id ?? ''} labelId={labelId} />
      )}
      {block.hint !== undefined && <small>{wordsOf(block.hint)}</small>}
      {error && <small role="alert">{error}</small>}
    </fieldset>
  );
}
