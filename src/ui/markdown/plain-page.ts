import { cutLine } from './cut-line.js';
import { EMPTY_DRAFT } from './draft.js';
import type { Code } from './lines.js';
import type { Filled, Mark } from './page-filler.js';

const CODE: Code = { style: 'fenced', marker: '```', info: '', indent: 0 };
const FENCE_CHARS = '```\n\n```'.length;
/** Where a line could close the fence. */
const FENCE_LINE = /^ {0,3}(?=```)/gm;

/** One page of the answer exactly as Arc wrote it, in a code block, where nothing pings and nothing needs reading. */
export function fillPlainly(answer: string, from: Mark, maxChars: number): Filled {
  const window = answer.slice(from.offset, from.offset + maxChars);
  const room = maxChars - FENCE_CHARS - (window.match(FENCE_LINE)?.length ?? 0);
  const isFull = window.length > room;
  const part = isFull ? window.slice(0, cutAt(window.slice(0, room))) : window;
  const code = part.replace(/\r\n?/g, '\n').replace(FENCE_LINE, '$&\u200b');
  const draft = /\S/.test(code)
    ? { ...EMPTY_DRAFT, text: `${CODE.marker}\n${code}`, fence: { code: CODE, marker: CODE.marker } }
    : EMPTY_DRAFT;
  const end = { ...from, offset: from.offset + part.length, draft };
  return isFull ? { end, horizon: from.offset + maxChars } : { end };
}

function cutAt(fitting: string): number {
  const line = fitting.lastIndexOf('\n') + 1;
  return line > fitting.length / 2 ? line : cutLine(fitting, true);
}
