import type { Block, Person } from './types.js';

export const decode = (text: string): string =>
  text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');

/** What Slack's composer makes of typed text. */
export function fromTyped(typed: string, people: ReadonlyMap<string, Person>): string {
  const escaped = typed.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const pieces = /```[^]*?```|`[^`\n]+`|(https?:\/\/(?:(?!&[lg]t;)\S)*[\w/=#])|(?<!\w)@(\w+)/g;
  return escaped.replace(pieces, (whole, url?: string, name?: string) => {
    if (url) return `<${url}>`;
    if (!name) return whole;
    const person = [...people.values()].find((it) => it.name.toLowerCase() === name.toLowerCase());
    if (person) return `<@${person.id}>`;
    return /^(here|channel|everyone)$/.test(name) ? `<!${name}>` : whole;
  });
}

/** Mentions show as `@` and the id, so that a test needs no table of names. */
export function visibleMrkdwn(source: string): string {
  const pieces = /```\n?([^]*?)\n?```|`([^`\n]+)`|<([^<>]+)>|(?<!\w)([*_~])(?=\S)([^\n]*?\S)\4(?!\w)/g;
  const strip = (text: string): string =>
    text.replace(pieces, (_, block?: string, code?: string, token?: string, _mark?: string, inner?: string) => {
      if (token) return token.includes('|') ? token.slice(token.indexOf('|') + 1) : token.replace(/^!/, '@');
      return block ?? code ?? strip(inner ?? '');
    });
  return decode(strip(source));
}

/** The rich text element for what stands between `<` and `>`. */
export function tokenOf(token: string): Block {
  const [target = '', label] = token.split('|');
  if (target.startsWith('@')) return { type: 'user', user_id: target.slice(1) };
  if (target.startsWith('#')) return { type: 'channel', channel_id: target.slice(1) };
  if (target.startsWith('!subteam^')) return { type: 'usergroup', usergroup_id: target.split('^')[1] };
  if (target.startsWith('!date^')) return { type: 'text', text: decode(label ?? '') };
  if (target.startsWith('!')) return { type: 'broadcast', range: target.slice(1) };
  return { type: 'link', url: decode(target), text: label && decode(label) };
}

function leavesOf(source: string): Block[] {
  return source
    .split(/(<[^<>]+>|`[^`\n]+`)/)
    .filter(Boolean)
    .map((piece) => {
      if (/^`.+`$/.test(piece)) return { type: 'text', text: decode(piece.slice(1, -1)), style: { code: true } };
      if (!/^<.+>$/.test(piece)) return { type: 'text', text: decode(piece) };
      return tokenOf(piece.slice(1, -1));
    });
}

/** The `rich_text` block that comes with a typed message. */
export function richTextOf(source: string): Block[] {
  const elements = source.split(/```\n?([^]*?)\n?```/).flatMap((piece, index): Block[] => {
    if (!piece) return [];
    if (index % 2 === 0) return [{ type: 'rich_text_section', elements: leavesOf(piece) }];
    return [{ type: 'rich_text_preformatted', elements: [{ type: 'text', text: decode(piece) }] }];
  });
  return elements.length > 0 ? [{ type: 'rich_text', block_id: 'typed', elements }] : [];
}

export function plainRichText(text: string): Block {
  return { type: 'rich_text', elements: [{ type: 'rich_text_section', elements: [{ type: 'text', text }] }] };
}
