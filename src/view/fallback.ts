import type { KnownBlock } from '@slack/types';
import { escape, plain, section, type Message } from './blocks.js';
import { LIMITS } from './limits.js';

/** `rich` is the usual form. Each later one is for when Slack has refused the one before. */
export const FORMS = ['rich', 'simple', 'text'] as const;
export type Form = (typeof FORMS)[number];

/** Cuts after a line where it can, and never inside an entity or a surrogate pair. */
function pieces(text: string, mostChars: number): string[] {
  if (text.length <= mostChars) return text.trim() ? [text] : [];
  const head = text.slice(0, mostChars);
  const line = head.lastIndexOf('\n') + 1;
  const end = line > mostChars / 2 ? line : head.replace(/&\w{0,3}$|[\uD800-\uDBFF]$/, '').length;
  return [...pieces(text.slice(0, end), mostChars), ...pieces(text.slice(end), mostChars)];
}

function escapedText(block: KnownBlock, source: string): string[] {
  if (block.type === 'markdown') return [escape(source)];
  const parts = block.type === 'section' ? [block.text, ...(block.fields ?? [])] : [];
  return (block.type === 'context' ? block.elements : parts).flatMap((part) => {
    if (part?.type === 'mrkdwn') return [part.text];
    return part?.type === 'plain_text' ? [escape(part.text)] : [];
  });
}

export function inForm(form: Form, messages: Message[]): Message[] {
  if (form === 'rich') return messages;
  return messages.flatMap(({ text, blocks, source = '' }): Message[] => {
    if (form === 'text') {
      const whole = blocks.flatMap((block) => escapedText(block, source)).join('\n\n');
      return pieces(whole, LIMITS.plainChars).map((piece) => ({ text: piece, blocks: [] }));
    }
    const sections = pieces(source, LIMITS.sectionChars).map((piece) => section({ ...plain(''), text: piece }));
    return [{ text, blocks: blocks.flatMap((block) => (block.type === 'markdown' ? sections : [block])) }];
  });
}
