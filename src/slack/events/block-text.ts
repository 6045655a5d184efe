import { z } from 'zod';
import { escape } from '../message.js';

// A field of an unexpected type costs that field, not the whole block.
export const optionalText = z.string().optional().catch(undefined);
export const optionalList = z.array(z.unknown()).catch([]);

const nodeSchema = z.looseObject({
  type: z.string(),
  elements: optionalList,
  fields: optionalList,
  rows: z.array(z.array(z.unknown())).optional().catch(undefined),
  url: optionalText,
  alt_text: optionalText,
  name: optionalText,
  file_id: optionalText,
  skin_tone: z.int().optional().catch(undefined),
  range: optionalText,
  fallback: optionalText,
  user_id: optionalText,
  channel_id: optionalText,
  usergroup_id: optionalText,
  indent: z.int().min(0).max(16).catch(0),
  offset: z.int().catch(0),
});
type BlockNode = z.infer<typeof nodeSchema>;

const codeStyle = z.object({ code: z.literal(true) });
const CONTROLS = new Set(['actions', 'context_actions', 'divider', 'input', 'button']);

/** The text of a block or one of its elements, as mrkdwn. What cannot be read is added to `skipped`. */
export function blockText(input: unknown, skipped: string[]): string {
  if (input === undefined || input === null) return '';
  if (typeof input === 'string' || typeof input === 'number') return escape(String(input));
  const node = nodeSchema.safeParse(input).data;
  if (node && CONTROLS.has(node.type)) return '';
  const text = node && (containerText(node, skipped) ?? leafText(node, skipped));
  if (text === undefined) skipped.push(node ? `${node.type.replaceAll('_', ' ')} content` : 'an unreadable block');
  return text ?? '';
}

function containerText(node: BlockNode, skipped: string[]): string | undefined {
  const read = (inputs: unknown[]): string[] => inputs.map((input) => blockText(input, skipped));
  const lines = (inputs: unknown[]): string =>
    read(inputs)
      .filter(Boolean)
      .map((line) => line.replace(/\n$/, ''))
      .join('\n');
  switch (node.type) {
    case 'rich_text':
      return lines(node.elements);
    case 'rich_text_section':
      return read(node.elements).join('');
    case 'rich_text_quote':
      return read(node.elements).join('').replace(/^/gm, '&gt; ');
    case 'rich_text_preformatted':
      return `\`\`\`\n${read(node.elements).join('')}\n\`\`\``;
    case 'rich_text_list': {
      const marker = (index: number): string => (node.style === 'ordered' ? `${node.offset + index + 1}.` : '-');
      return read(node.elements)
        .map((item, index) => `${'    '.repeat(node.indent)}${marker(index)} ${item}`)
        .join('\n');
    }
    case 'header':
    case 'section':
      return lines([node.text, ...node.fields]);
    case 'context':
      return read(node.elements).filter(Boolean).join(' ');
    case 'card':
      return lines([node.title, node.subtitle, node.body]);
    case 'carousel':
      return lines(node.elements);
    case 'table':
      return node.rows && tableText(node.rows.map(read));
    default:
      return undefined;
  }
}

function leafText(node: BlockNode, skipped: string[]): string | undefined {
  const text = typeof node.text === 'string' ? node.text : undefined;
  switch (node.type) {
    case 'mrkdwn':
      return text;
    case 'color':
    case 'raw_number':
      return blockText(text ?? node.value, skipped);
    case 'link':
    case 'message_mention':
      return node.url && `<${escape(text ? `${node.url}|${text}` : node.url)}>`;
    case 'user':
      return node.user_id && `<@${node.user_id}>`;
    case 'channel':
      return node.channel_id && `<#${node.channel_id}>`;
    case 'usergroup':
      return node.usergroup_id && `<!subteam^${node.usergroup_id}>`;
    case 'broadcast':
      return node.range && `<!${node.range}>`;
    case 'emoji':
      return node.name && `:${node.name}:${node.skin_tone ? `:skin-tone-${node.skin_tone}:` : ''}`;
    case 'canvas':
    case 'list_record':
    case 'file':
      return node.file_id && escape(node.file_id);
    case 'date':
      return `<!date^${Number(node.timestamp)}^{date}|${escape(node.fallback ?? '')}>`;
    case 'image':
      skipped.push(node.alt_text ? `an image (${node.alt_text})` : 'an image');
      return '';
    default:
      return text && escape(codeStyle.safeParse(node.style).success ? `\`${text}\`` : text);
  }
}

function tableText(rows: string[][]): string {
  // A pipe inside a token divides its label from its target, not one cell from the next.
  const cell = (text: string): string =>
    text.replace(/<[^<>]*>|\|/g, (match) => (match === '|' ? '\\|' : match)).replaceAll('\n', ' ');
  const [header, ...body] = rows.map((row) => row.map(cell));
  if (!header) return '';
  return [header, header.map(() => '---'), ...body].map((row) => `| ${row.join(' | ')} |`).join('\n');
}
