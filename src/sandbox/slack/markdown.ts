import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';

// Slack has no HTML: a line that starts with `<!here>` is prose like any other.
const extensions = [gfm(), { disable: { null: ['htmlFlow', 'htmlText'] } }];
export const parseMarkdown = (source: string): Nodes =>
  fromMarkdown(source, { extensions, mdastExtensions: [gfmFromMarkdown()] });

const SEPARATORS: Partial<Record<Nodes['type'], string>> = {
  root: '\n\n',
  blockquote: '\n\n',
  list: '\n',
  listItem: '\n',
  table: '\n',
  tableRow: '\t',
};

function flatten(node: Nodes): string {
  if ('children' in node) return node.children.map(flatten).join(SEPARATORS[node.type] ?? '');
  if (node.type === 'image') return node.alt || node.url;
  if (node.type === 'break') return '\n';
  return 'value' in node ? node.value : '';
}

export function visibleMarkdown(source: string): string {
  return flatten(parseMarkdown(source));
}

/** The source without its code, which is the part where Slack looks for mentions and links. */
export function proseOf(source: string): string {
  if (!/`|~~~/.test(source)) return source;
  let prose = '';
  let from = 0;
  const visit = (node: Nodes, inList: boolean): void => {
    const start = node.position?.start.offset ?? 0;
    // Slack does not take a fence under a list item for code, and indented code is not known to be safe.
    const fenced = node.type === 'code' && !inList && /^ {0,3}(```|~~~)/.test(source.slice(start, start + 6));
    if (fenced || node.type === 'inlineCode') {
      prose += `${source.slice(from, start)} `;
      from = node.position?.end.offset ?? start;
    } else if ('children' in node) {
      for (const child of node.children) visit(child, inList || node.type === 'listItem');
    }
  };
  visit(parseMarkdown(source), false);
  return prose + source.slice(from);
}

/**
 * How many blocks one Markdown block becomes. Slack does not publish the rule: here each heading, rule and table is
 * one, and so is each run of other content between them. It goes by lines because it runs on every write.
 */
export function expandedCount(source: string): number {
  let count = 0;
  let run: 'none' | 'text' | 'table' = 'none';
  let fence: string | undefined;
  const lines = source.split('\n');
  for (const [index, line] of lines.entries()) {
    const marker = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})/.exec(line)?.[1];
    if (fence) {
      if (marker?.startsWith(fence) && line.trim() === marker) fence = undefined;
    } else if (line.trim() === '') {
      if (run === 'table') run = 'none';
    } else if (/^ {0,3}(#{1,6}(\s|$)|([-*_])( *\3){2,} *$)/.test(line)) {
      count++;
      run = 'none';
    } else if (!marker && run !== 'table' && line.includes('|') && isDelimiterRow(lines[index + 1] ?? '')) {
      count++;
      run = 'table';
    } else if (run === 'none' || (marker && run === 'table')) {
      count++;
      run = 'text';
      fence = marker;
    } else {
      fence = marker;
    }
  }
  return Math.max(count, 1);
}

const isDelimiterRow = (line: string): boolean => /^[\s|:-]+$/.test(line) && line.includes('|') && line.includes('-');
