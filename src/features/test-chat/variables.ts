import type { ModalView } from '@slack/types';
import { isJson, tryJson, type Json } from '../../google/json.js';
import { Refused } from '../../runtime/action.js';
import { say } from '../../ui/answers.js';
import { context, oneLine, plain } from '../../ui/blocks.js';
import { modal, type FormAddress } from '../../ui/forms.js';
import { LIMITS } from '../../ui/limits.js';
import { inQuotes, normalise } from '../../ui/normalise.js';

const LINE = /^([^=:＝：]+)[=:＝：](.*)$/s;
const NAME = /^[\p{L}_][\p{L}\p{M}\p{N}_.-]*$/u;
const STRING_OR_NUMBER = /"(?:[^"\\]|\\.)*"|-?\d+(?:\.\d+)?(?:e[+-]?\d+)?/gi;

function digitsOf(number: string): string {
  return number.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');
}

function isExact(literal: string): boolean {
  const number = Number(literal);
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER && digitsOf(String(number)) === digitsOf(literal);
}

/** A number that would lose a digit becomes text, at any depth. */
function exactJson(text: string): unknown {
  if (tryJson(text) === undefined) return undefined;
  return tryJson(
    text.replace(STRING_OR_NUMBER, (each) => (each.startsWith('"') || isExact(each) ? each : `"${each}"`)),
  );
}

/** JSON as a phone or a word processor has left it. What stands between its quotes stays as typed. */
function straightened(typed: string): string {
  const marked = typed.replace(/\P{L}/gu, (char) => (normalise(char) === '"' ? '"' : char));
  return marked.replace(/"(?:[^"\\]|\\.)*"|[^"]+/g, (part) => (part.startsWith('"') ? part : normalise(part)));
}

/** What reads as JSON is that. Anything else is text, as is an id such as 12e4. */
function valueOf(typed: string): unknown {
  const plain = normalise(typed);
  if (/^(true|false)$/i.test(plain)) return plain.toLowerCase() === 'true';
  if (/^[\d.-]+e[+-]?\d+$/i.test(plain)) return typed;
  const asTyped = exactJson(typed);
  if (asTyped !== undefined) return asTyped;
  return inQuotes(typed) ?? exactJson(straightened(typed)) ?? typed;
}

/** Lines of `name = value`, or one JSON object. */
export function parseVariables(typed: string): Json {
  const whole = exactJson(typed) ?? exactJson(straightened(typed));
  if (isJson(whole)) return whole;
  const lines = typed.split('\n').filter(normalise);
  return Object.fromEntries(
    lines.map((line) => {
      const [, before = '', value = ''] = LINE.exec(line) ?? [];
      const name = normalise(inQuotes(before) ?? before);
      if (!NAME.test(name))
        throw new Refused(say(`No variable was set: “${oneLine(line, 80)}” is not of the form name = value.`));
      return [name, valueOf(value.trim())];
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
    context(
      plain(
        'Put digits in quotes to keep them text; a number too long to keep exactly is text anyway. The agent ignores a name that the app does not declare.',
      ),
    ),
  ]);
}
