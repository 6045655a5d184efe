import type { Block } from './types.js';
import type { Workspace } from './workspace.js';

export const decode = (text: string): string =>
  text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');

/** The few that the sandbox knows by name. Any other name is a workspace's own. */
export const EMOJI: Record<string, string> = { tada: '🎉', thinking_face: '🤔', credit_card: '💳' };

/** What Slack's composer makes of typed text. */
export function fromTyped(typed: string, { people, userGroups }: Workspace): string {
  const named = Object.entries(EMOJI).reduce((text, [name, face]) => text.replaceAll(face, `:${name}:`), typed);
  const escaped = named.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const pieces = /```[^]*?```|`[^`\n]+`|(https?:\/\/(?:(?!&[lg]t;)\S)*[\w/=#])|(?<!\w)@(\w+(?:-\w+)*)/g;
  return escaped.replace(pieces, (whole, url?: string, name?: string) => {
    if (url) return `<${url}>`;
    if (!name) return whole;
    const person = [...people.values()].find((it) => it.name.toLowerCase() === name.toLowerCase());
    if (person) return `<@${person.id}>`;
    const [group] = [...userGroups].find(([, { handle }]) => handle === name.toLowerCase()) ?? [];
    if (group) return `<!subteam^${group}|@${name}>`;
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
  const [, seconds, format] = /^!date\^(\d+)\^([^^]+)/.exec(target) ?? [];
  if (format)
    return { type: 'date', timestamp: Number(seconds), format: decode(format), fallback: decode(label ?? '') };
  if (target.startsWith('!')) return { type: 'broadcast', range: target.slice(1) };
  return { type: 'link', url: decode(target), text: label && decode(label) };
}

export function plainRichText(text: string): Block {
  return { type: 'rich_text', elements: [{ type: 'rich_text_section', elements: [{ type: 'text', text }] }] };
}
