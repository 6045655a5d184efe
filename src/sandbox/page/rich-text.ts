import { decode, tokenOf } from '../slack/mrkdwn.js';
import type { Block } from '../slack/types.js';

const STYLES: Record<string, string> = { '*': 'bold', _: 'italic', '~': 'strike' };
const MARKED = /`([^`\n]+)`|<([^<>]+)>|(?<!\w):([a-z][\w+-]*|\+1|-1):|(?<!\w)([*_~])(?=\S)([^\n]*?\S)\4(?!\w)/;

function leavesOf(source: string, style: Record<string, boolean> = {}): Block[] {
  const leaves: Block[] = [];
  let rest = source;
  while (rest) {
    const match = MARKED.exec(rest);
    const before = rest.slice(0, match?.index);
    if (before) leaves.push({ type: 'text', text: decode(before), style });
    if (!match) break;
    const [whole, code, token, emoji, mark = '', inner = ''] = match;
    if (code) leaves.push({ type: 'text', text: decode(code), style: { ...style, code: true } });
    else if (token) leaves.push({ ...tokenOf(token), style });
    else if (emoji) leaves.push({ type: 'emoji', name: emoji });
    else leaves.push(...leavesOf(inner, { ...style, [STYLES[mark] ?? '']: true }));
    rest = rest.slice(before.length + whole.length);
  }
  return leaves;
}

function paragraphsOf(source: string): Block[] {
  return source.split(/((?:^(?:>|&gt;).*\n?)+)/m).flatMap((piece, index): Block[] => {
    if (!piece) return [];
    if (index % 2 === 0) return [{ type: 'rich_text_section', elements: leavesOf(piece) }];
    return [{ type: 'rich_text_quote', elements: leavesOf(piece.replace(/^(>|&gt;) ?/gm, '').trimEnd()) }];
  });
}

/** A text object as rich text. The library draws that well, but takes `verbatim` mrkdwn for plain text. */
export function asRichText({ type, text }: Block): Block {
  const source = typeof text === 'string' ? text : '';
  const plain = (kind: string, words: string): Block[] => [{ type: kind, elements: [{ type: 'text', text: words }] }];
  if (type !== 'mrkdwn') return { type: 'rich_text', elements: plain('rich_text_section', source) };
  const elements = source
    .split(/\n?```\n?([^]*?)\n?```\n?/)
    .flatMap((piece, index) =>
      index % 2 === 0 ? paragraphsOf(piece) : plain('rich_text_preformatted', decode(piece)),
    );
  return { type: 'rich_text', elements };
}
