import { nameToEmoji } from 'gemoji';
import { z } from 'zod';
import { escape } from '../message.js';
import { optionalText } from './block-text.js';

// A message's `text` spells an emoji by its name and a canvas, a List or a file by its id. Its rich text knows better.

export const CANVAS = 'application/vnd.slack-docs';
export const LIST = 'application/vnd.slack-list';
export const LIST_ADVICE = 'Arc cannot read a List; export it as CSV and attach that';

const emoji = z.object({
  type: z.literal('emoji'),
  name: z.string(),
  unicode: z.string().regex(/^(?:10|[\da-f])?[\da-f]{2,4}(?:-(?:10|[\da-f])?[\da-f]{2,4})*$/i),
  skin_tone: z.number().optional(),
});
const linked = z.object({
  type: z.enum(['canvas', 'list_record', 'file']),
  file_id: z.string(),
  label: optionalText,
  text: optionalText,
});
const NOUNS = { canvas: 'a canvas', list_record: 'a List', file: 'a file' };
const NOT_SHARED = 'it is only linked; share it in this conversation';

const MOST_DEPTH = 16;
/** Code and tokens are matched so that they are passed over. */
const SPELLED = /```[^]*?```|`[^`\n]+`|<[^<>]*>|:[\w+'-]+:(?::skin-tone-\d:)?|\bF[A-Z\d]+\b/g;

const EMOJI_RUN = /```[^]*?```|`[^`\n]+`|<[^<>]*>|(?<![\w:])((?::[\w+-]{1,60}:){1,50})(?!\w)/g;
const LIGHTEST_TONE = 0x1f3fb;

function emojiNamed(code: string, name: string): string {
  const tone = /^skin-tone-([2-6])$/.exec(name)?.[1];
  if (tone) return String.fromCodePoint(LIGHTEST_TONE + Number(tone) - 2);
  return (Object.hasOwn(nameToEmoji, name) && nameToEmoji[name]) || code;
}

/** For a slash command or a form, which come with no rich text. A name that is not known stays as it is. */
export function withEmoji(text: string): string {
  return text.replace(EMOJI_RUN, (whole, run?: string) => run?.replace(/:([^:]+):/g, emojiNamed) ?? whole);
}

function nodesIn(value: unknown, depth = 0): { type?: unknown }[] {
  if (!value || typeof value !== 'object' || depth > MOST_DEPTH) return [];
  return [value, ...Object.values(value).flatMap((each) => nodesIn(each, depth + 1))];
}

/**
 * `asSeen` rewrites a text of the message. `skipped` names what it links to and does not hold: only Slack knows whether
 * its author may read that, so it is never fetched.
 */
export function inlineOf(
  parts: unknown[],
  files: { id: string; name?: string }[],
): { asSeen: (text: string) => string; skipped: string[] } {
  const shown = new Map(files.map(({ id, name }) => [id, name ? `“${name}”` : 'a file']));
  const skipped = new Map<string, string>();
  for (const node of nodesIn(parts)) {
    const face = node.type === 'emoji' ? emoji.safeParse(node).data : undefined;
    if (face) {
      const points = face.unicode.split('-').map((hex) => parseInt(hex, 16));
      const tone = face.skin_tone ? `:skin-tone-${face.skin_tone}:` : '';
      shown.set(`:${face.name}:${tone}`, String.fromCodePoint(...points));
    }
    const link = 'file_id' in node ? linked.safeParse(node).data : undefined;
    if (!link) continue;
    const file = files.find(({ id }) => id === link.file_id);
    const title = link.text || link.label || file?.name;
    const name = title ? `“${title}”` : NOUNS[link.type];
    shown.set(link.file_id, name);
    if (!file) skipped.set(link.file_id, `${name}: ${link.type === 'list_record' ? LIST_ADVICE : NOT_SHARED}`);
  }
  const asSeen = (text: string): string =>
    shown.size === 0 ? text : text.replace(SPELLED, (code) => (shown.has(code) ? escape(shown.get(code) ?? '') : code));
  return { asSeen, skipped: [...skipped.values()] };
}
