import { elementFor } from './documents.js';
import { decode, EMOJI, tokenOf } from './mrkdwn.js';
import type { Block, SlackFile } from './types.js';

const STYLES: Record<string, string> = { '*': 'bold', _: 'italic', '~': 'strike' };
const INLINE = /`([^`\n]+)`|<([^<>]+)>|(?<!\w)([*_~])(?=\S)([^\n]*?\S)\3(?!\w)|(?<!\w):([a-z+][\w+-]*):(?!\w)/g;
/** Slack's `text` spells a sub-item `a.` or `◦`, four spaces in. The block gives only its style and indent. */
const LIST_ITEM = /^((?: {4})*)(?:([•◦▪]\uFE0E?)|(\d+)\.|(?<= )[a-z]{1,4}\.) (.*)$/;
const QUOTE = /^&gt; ?(.*)$/;

function leavesOf(source: string, style?: Record<string, boolean>): Block[] {
  const leaves: Block[] = [];
  const plain = (text: string): unknown => text && leaves.push({ type: 'text', text: decode(text), style });
  let from = 0;
  for (const { 0: whole, 1: code, 2: token, 3: mark = '', 4: inner, 5: emoji, index } of source.matchAll(INLINE)) {
    plain(source.slice(from, index));
    from = index + whole.length;
    if (code) leaves.push({ type: 'text', text: decode(code), style: { ...style, code: true } });
    else if (token) leaves.push({ ...tokenOf(token), style });
    else if (inner) leaves.push(...leavesOf(inner, { ...style, [STYLES[mark] ?? '']: true }));
    else leaves.push({ type: 'emoji', name: emoji, unicode: EMOJI[emoji ?? '']?.codePointAt(0)?.toString(16) });
  }
  plain(source.slice(from));
  return leaves;
}

/** A run of lines of one kind. Each change of a list's depth starts a new list, as it does in Slack. */
interface Run {
  node: Block;
  lines: string[];
}

function runOf(line: string): Run {
  const [, indent = '', bullet, number, item] = LIST_ITEM.exec(line) ?? [];
  if (item !== undefined) {
    const style = bullet ? 'bullet' : 'ordered';
    const offset = Number(number ?? 1) - 1 || undefined;
    return { node: { type: 'rich_text_list', style, indent: indent.length / 4, offset, border: 0 }, lines: [item] };
  }
  const quoted = QUOTE.exec(line)?.[1];
  return { node: { type: quoted === undefined ? 'rich_text_section' : 'rich_text_quote' }, lines: [quoted ?? line] };
}

function proseOf(source: string): Block[] {
  const runs: Run[] = [];
  for (const run of source.split('\n').map(runOf)) {
    const last = runs.at(-1);
    if (last && ['type', 'style', 'indent'].every((key) => last.node[key] === run.node[key]))
      last.lines.push(...run.lines);
    else runs.push(run);
  }
  return runs.map(({ node, lines }, index) => {
    if (node.type === 'rich_text_list') {
      return { ...node, elements: lines.map((line) => ({ type: 'rich_text_section', elements: leavesOf(line) })) };
    }
    const ending = node.type === 'rich_text_section' && index < runs.length - 1 ? '\n' : '';
    return { ...node, elements: leavesOf(lines.join('\n') + ending) };
  });
}

function withDocuments(node: Block, files: SlackFile[]): Block[] {
  if (node.elements) return [{ ...node, elements: node.elements.flatMap((each) => withDocuments(each, files)) }];
  if (node.type !== 'text' || typeof node.text !== 'string') return [node];
  const pieces = node.text.split(new RegExp(`(${files.map(({ id }) => id).join('|')})`)).filter(Boolean);
  return pieces.map((text) => elementFor(text, files) ?? { ...node, text });
}

/** The `rich_text` block that comes with a typed message. */
export function richTextOf(source: string, files: SlackFile[] = []): Block[] {
  const elements = source.split(/```\n?([^]*?)\n?```/).flatMap((piece, index): Block[] => {
    if (!piece) return [];
    if (index % 2 === 0) return proseOf(piece).filter((node) => node.elements?.length);
    return [{ type: 'rich_text_preformatted', elements: [{ type: 'text', text: decode(piece) }] }];
  });
  const block = { type: 'rich_text', block_id: 'typed', elements };
  if (elements.length === 0) return [];
  return files.length > 0 ? withDocuments(block, files) : [block];
}
