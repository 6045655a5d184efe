import { visibleMarkdown } from './markdown.js';
import { visibleMrkdwn } from './mrkdwn.js';
import type { Block } from './types.js';

const PARTS = [
  'title',
  'subtitle',
  'label',
  'text',
  'fields',
  'body',
  'elements',
  'details',
  'output',
  'tasks',
  'hint',
];

// Tests poll, and parsing Markdown is slow.
const parsed = new WeakMap<Block, string>();

/** What a reader sees of a node, without markup and without its controls. */
export function textOf(value: unknown, separator = '\n'): string {
  if (typeof value === 'string') return value;
  if (typeof value !== 'object' || value === null) return '';
  if (Array.isArray(value)) {
    return value
      .map((item) => textOf(item))
      .filter(Boolean)
      .join(separator);
  }
  const node = value as Block;
  switch (node.type) {
    case 'markdown':
      if (!parsed.has(node)) parsed.set(node, visibleMarkdown(textOf(node.text)));
      return parsed.get(node) ?? '';
    case 'mrkdwn':
      return visibleMrkdwn(textOf(node.text));
    case 'button':
    case 'icon_button':
    case 'actions':
      return '';
    case 'context':
      return textOf(node.elements, ' ');
    case 'rich_text_section':
    case 'rich_text_quote':
    case 'rich_text_preformatted':
      return textOf(node.elements, '');
    case 'table':
      return (node.rows as Block[][]).map((row) => textOf(row, '\t')).join('\n');
    case 'link':
      return textOf(node.text ?? node.url);
    case 'user':
    case 'usergroup':
    case 'broadcast':
      return `@${textOf(node.user_id ?? node.usergroup_id ?? node.range)}`;
    case 'date':
      return textOf(node.fallback);
    case 'emoji':
      return `:${textOf(node.name)}:`;
    default:
      return textOf(PARTS.map((part) => node[part]));
  }
}
