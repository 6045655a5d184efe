import type { ModalView } from '@slack/types';
import { isJson, tryJson, type Json } from '../../google/json.js';
import { Refused } from '../../runtime/action.js';
import { say } from '../../ui/answers.js';
import { context, oneLine, plain } from '../../ui/blocks.js';
import { modal, type FormAddress } from '../../ui/forms.js';
import { LIMITS } from '../../ui/limits.js';

const LINE = /^["']?([\p{L}_][\p{L}\p{N}_.-]*)["']?\s*[=:]\s*(.*)$/u;

/** What reads as JSON is that, unless a number would lose a digit or a leading zero. Anything else is text. */
function valueOf(typed: string): unknown {
  const value = tryJson(/^(true|false)$/i.test(typed) ? typed.toLowerCase() : typed);
  if (typeof value === 'number' && (!Number.isSafeInteger(Math.trunc(value)) || /e/i.test(typed))) return typed;
  return value === undefined ? typed.replace(/^'(.*)'$/, '$1') : value;
}

/** Lines of `name = value`, or one JSON object. */
export function parseVariables(typed: string): Json {
  const text = typed.replace(/[“”]/g, '"').replace(/(?<![\p{L}])[‘’]|[‘’](?![\p{L}])/gu, "'");
  const whole = tryJson(typed) ?? tryJson(text);
  if (isJson(whole)) return whole;
  const lines = text.split('\n').flatMap((line) => line.trim() || []);
  return Object.fromEntries(
    lines.map((line) => {
      const [, name, value = ''] = LINE.exec(line) ?? [];
      if (!name) throw new Refused(say(`No variable was set: “${oneLine(line, 80)}” is not of the form name = value.`));
      return [name, valueOf(value)];
    }),
  );
}

export function variablesForm(address: FormAddress, variables: Json): ModalView {
  const lines = Object.entries(variables).map(([name, value]) => `${name} = ${JSON.stringify(value)}`);
  const known = lines.join('\n');
  return modal(address, 'Set variables', [
    {
      type: 'input',
      block_id: 'words_0',
      optional: true,
      label: plain('One name = value on each line'),
      element: {
        type: 'plain_text_input',
        action_id: 'value',
        multiline: true,
        ...(known && known.length <= LIMITS.sectionChars && { initial_value: known }),
      },
    },
    context(plain('Put digits in quotes to keep them text. The agent ignores a name that the app does not declare.')),
  ]);
}
