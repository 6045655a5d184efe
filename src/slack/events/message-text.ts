import { escape } from '../message.js';

export interface Mention {
  kind: 'person' | 'group' | 'channel';
  id: string;
  label?: string;
}

const MENTION = /<(@(?=[UW])|#|!subteam\^)(\w+)(?:\|([^<>]*))?>/g;

const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>' };

/** The ids of the users that a message mentions, each once. */
export function mentionedIds(text: string): string[] {
  return [...new Set(text.match(/(?<=<@)[UW][A-Z0-9_]+(?=(?:\|[^<>]*)?>)/g))];
}

/** The people, groups and channels that a text mentions, each once. */
export function mentionsIn(text: string): Mention[] {
  const found = [...text.matchAll(MENTION)].map(([, mark, id = '', label]): [string, Mention] => [
    id,
    { kind: mark === '@' ? 'person' : mark === '#' ? 'channel' : 'group', id, label },
  ]);
  return [...new Map(found).values()];
}

/** Gives mentions these names, by id. */
export function withLabels(text: string, names: ReadonlyMap<string, string | undefined>): string {
  return text.replace(MENTION, (whole, mark: string, id: string) => {
    const name = names.get(id);
    return name ? `<${mark}${id}|${escape(name)}>` : whole;
  });
}

/** Turns Slack's encoding of a message back into what the person typed. */
export function decodeText(text: string, botUserId: string): string {
  // One pass, so that neither a typed `&lt;@U1&gt;` nor a user's name is decoded twice.
  return withoutAddress(text, botUserId).replace(/<([^<>]+)>|&(?:amp|lt|gt);/g, (match, token?: string) =>
    token === undefined ? decodeEntities(match) : resolveToken(token, botUserId),
  );
}

function withoutAddress(text: string, botUserId: string): string {
  const mention = `<@${botUserId}(?:\\|[^<>]*)?>`;
  // The indentation of a line below the mention may belong to code. "@Arc's" speaks of the bot, not to it.
  const leading = new RegExp(
    `^\\s*(?:${mention}(?!['’]s\\b)(?:[ \\u00a0]*(?:,|:(?![\\w+-]+:)))?[^\\S\\n]*)+(?:\\s*\\n)?`,
  );
  const trailing = new RegExp(`${mention}\\s*$`);
  const rest = text.replace(leading, '');
  const at = rest.search(trailing);
  const endsSentence = /\b(?:to|as|named?|called|from|with|by|of) $/i.test(rest.slice(0, at).slice(-10));
  return at < 0 || endsSentence ? rest : rest.slice(0, at).trimEnd().replace(/,$/, '');
}

function resolveToken(token: string, botUserId: string): string {
  const [target = '', ...labels] = decodeEntities(token).split('|');
  const label = labels.join('|');
  const id = target.slice(1);
  if (target.startsWith('@')) return id === botUserId ? '@Arc' : `@${label || 'somebody'}`;
  if (target.startsWith('#')) return `#${label || 'private-channel'}`;
  if (target.startsWith('!')) return resolveSpecial(id, label);
  if (!/^[a-z][a-z\d+.-]*:/i.test(target)) return `<${decodeEntities(token)}>`;
  return resolveLink(target, label);
}

function resolveSpecial(command: string, label: string): string {
  const [name = '', argument = ''] = command.split('^');
  if (name === 'subteam') return `@${label.replace(/^@/, '') || 'a-group'}`;
  if (name === 'date') {
    const date = new Date(Number(argument) * 1000);
    return (
      label || (Number.isNaN(date.getTime()) ? argument : `${date.toISOString().slice(0, 16).replace('T', ' ')} UTC`)
    );
  }
  return ['here', 'channel', 'everyone'].includes(name) ? `@${name}` : label || `@${name}`;
}

function resolveLink(url: string, label: string): string {
  const bare = url.replace(/^(?:https?:\/\/|mailto:|tel:)/i, '');
  if (label === '') return /^(?:mailto|tel):/i.test(url) ? bare : url;
  const sameNumber = /^tel:/i.test(url) && label.replace(/[\s().+-]/g, '') === bare.replace(/[\s().+-]/g, '');
  return label === url || label === bare || sameNumber ? label : `[${label}](${url})`;
}

function decodeEntities(text: string): string {
  return text.replace(/&(?:amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity);
}
