import type { KnownBlock, RichTextBlock } from '@slack/types';
import { asEndOfReply, escape, type Form, type Message } from '../slack/message.js';
import { context, plain, section } from './blocks.js';
import { figuresOf } from './chart.js';
import { LIMITS } from './limits.js';

/** The longest start of `text` that an edit accepts. Slack counts that limit in bytes of UTF-8. */
function fittingEdit(text: string): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(LIMITS.plainChars)).read);
}

function fittingSection(text: string): string {
  return text.slice(0, LIMITS.sectionChars);
}

/** Cuts after a line where it can, and never inside an entity or a surrogate pair. */
function pieces(text: string, fitting: (text: string) => string): string[] {
  const all: string[] = [];
  let rest = text;
  for (let head = fitting(rest); head.length < rest.length; head = fitting(rest)) {
    const line = head.lastIndexOf('\n') + 1;
    const end = line > head.length / 2 ? line : head.replace(/&\w{0,3}$|[\uD800-\uDBFF]$/, '').length;
    all.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return [...all, rest].filter((piece) => piece.trim());
}

function wordsOf({ elements }: RichTextBlock): string {
  const leaves = elements.flatMap((each) => (each.type === 'rich_text_section' ? each.elements : []));
  return leaves.map((leaf) => (leaf.type === 'date' ? leaf.fallback : leaf.type === 'text' ? leaf.text : '')).join('');
}

function escapedText(block: KnownBlock, source: string): string[] {
  if (block.type === 'markdown') return [escape(source)];
  if (block.type === 'rich_text') return [escape(wordsOf(block))];
  const parts = block.type === 'section' ? [block.text, ...(block.fields ?? [])] : [];
  return (block.type === 'context' ? block.elements : parts).flatMap((part) => {
    if (part?.type === 'mrkdwn') return [part.text];
    return part?.type === 'plain_text' ? [escape(part.text)] : [];
  });
}

function withoutCharts(message: Message): Message {
  const blocks = message.blocks.map((block) =>
    block.type === 'data_visualization' ? context(plain(figuresOf(block))) : block,
  );
  return { ...message, blocks };
}

export function inForm(form: Form, messages: Message[]): Message[] {
  if (form === 'rich') return messages;
  if (form === 'chartless') return messages.map(withoutCharts);
  const simpler = messages.map(withoutCharts).flatMap(({ text, blocks, source = '' }): Message[] => {
    if (form === 'text') {
      const whole = blocks.flatMap((block) => escapedText(block, source)).join('\n\n');
      return pieces(whole, fittingEdit).map((piece) => ({ text: piece, blocks: [] }));
    }
    const sections = pieces(source, fittingSection).map((piece) => section({ ...plain(''), text: piece }));
    return [{ text, blocks: blocks.flatMap((block) => (block.type === 'markdown' ? sections : [block])) }];
  });
  if (simpler[0]) simpler[0].isNews = messages[0]?.isNews;
  return messages.at(-1)?.endsReply ? asEndOfReply(simpler) : simpler;
}
