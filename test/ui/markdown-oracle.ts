import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';

// Judges pages with the full parser, which the pager mostly does without.

export function parse(markdown: string): Nodes[] {
  const flatten = (node: Nodes): Nodes[] => [node, ...('children' in node ? node.children.flatMap(flatten) : [])];
  return flatten(fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }));
}

export function valuesOf(markdown: string, type: 'code' | 'inlineCode'): string[] {
  return parse(markdown).flatMap((node) => (node.type === type ? [node.value] : []));
}

/** Every reason for which Slack would refuse this text, or ping somebody with it. */
export function faults(markdown: string, maxChars = 11_000): string[] {
  const nodes = parse(markdown);
  const range = ({ position }: Nodes): [number, number] => [position?.start.offset ?? 0, position?.end.offset ?? 0];
  const isFence = (node: Nodes): boolean =>
    node.type === 'code' && node.position?.start.column === 1 && /^[`~]/.test(markdown.slice(...range(node)));
  const code = nodes.filter((node) => node.type === 'inlineCode' || isFence(node)).map(range);
  const live = [...markdown.matchAll(/<(?!(?:https?:\/\/|mailto:)[^\s<>|]+>)/g)].filter(
    ({ index }) => !code.some(([start, end]) => start <= index && index < end),
  );
  const tables = nodes.filter((node) => node.type === 'table');
  const top = nodes[0]?.type === 'root' ? nodes[0].children : [];
  const standsAlone = top.map(({ type }) => ['table', 'heading', 'thematicBreak', 'code'].includes(type));
  const checks = {
    blank: markdown.trim() === '',
    'too long': markdown.length > maxChars,
    'half a character': /\p{Surrogate}/u.test(markdown),
    'live token': live.length > 0,
    'open fence': nodes.some((node) => isFence(node) && !/\n *(```+|~~~+)\s*$/.test(markdown.slice(...range(node)))),
    'too many blocks': standsAlone.filter((alone, index) => alone || standsAlone[index - 1] !== false).length > 40,
    'too many rows': tables.some((table) => table.children.length > 100),
    'too many columns': tables.some((table) => (table.align?.length ?? 0) > 20),
    'too much table': tables.reduce((sum, table) => sum + markdown.slice(...range(table)).length, 0) > 10_000,
  };
  return Object.entries(checks).flatMap(([fault, found]) => (found ? [fault] : []));
}
