import type { Button, DataVisualizationBlock, KnownBlock, RichTextBlock, SectionBlock } from '@slack/types';
import { asEndOfReply, escape, type Form, type Message } from './message.js';

// The simpler forms of a message, for when Slack refuses its blocks.

/** What an edit accepts as text without blocks is 4,000. */
const EDIT_BYTES = 3_900;
const SECTION_CHARS = 3_000;

export const SEE_LOG = 'Whoever runs the bot can find the fault in its log.';

/** Anybody's text, or the bot's own markup. */
interface Words {
  type: 'plain_text' | 'mrkdwn';
  text: string;
}

/** The longest start of `text` that an edit accepts. Slack counts that limit in bytes of UTF-8. */
function fittingEdit(text: string): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(EDIT_BYTES)).read);
}

function fittingSection(text: string): string {
  return text.slice(0, SECTION_CHARS);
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

function pointsText(points: { label: string; value: number }[], unit = ''): string {
  return points.map(({ label, value }) => `${label}: ${value}${unit === '%' ? unit : ''}`).join(' · ');
}

function figuresOf({ title, chart }: DataVisualizationBlock): string {
  if (chart.type === 'pie') return `${title}\n${pointsText(chart.segments)}`;
  const lines = chart.series.map(
    ({ name, data }) => `${chart.series.length > 1 ? `${name}. ` : ''}${pointsText(data, chart.axis_config.y_label)}`,
  );
  return [title, ...lines].join('\n');
}

function richText({ elements }: RichTextBlock): string {
  const leaves = elements.flatMap((each) => (each.type === 'rich_text_section' ? each.elements : []));
  return leaves.map((leaf) => (leaf.type === 'date' ? leaf.fallback : leaf.type === 'text' ? leaf.text : '')).join('');
}

/** All that a block says. Undefined for a kind that cannot be put into words. */
function wordsOf(block: KnownBlock, source?: string): Words[] | undefined {
  if (block.type === 'markdown') return [{ type: 'plain_text', text: source ?? block.text }];
  if (block.type === 'rich_text') return [{ type: 'plain_text', text: richText(block) }];
  if (block.type === 'data_visualization') return [{ type: 'plain_text', text: figuresOf(block) }];
  if (block.type === 'section') return [block.text ?? [], block.fields ?? []].flat();
  if (block.type === 'context') return block.elements.filter((element) => element.type !== 'image');
  return block.type === 'actions' || block.type === 'divider' ? [] : undefined;
}

function buttonsOf(block: KnownBlock): Button[] {
  const elements = block.type === 'actions' ? block.elements : block.type === 'section' ? [block.accessory] : [];
  return elements.filter((element) => element?.type === 'button');
}

export function sectionsOf({ type, text }: Words): SectionBlock[] {
  return pieces(text, fittingSection).map((piece) => ({
    type: 'section',
    text: type === 'mrkdwn' ? { type, text: piece, verbatim: true } : { type, text: piece, emoji: false },
  }));
}

/** The same words in nothing but sections. */
export function asSections(blocks: KnownBlock[], source?: string): SectionBlock[] {
  return blocks.flatMap((block) => wordsOf(block, source) ?? []).flatMap(sectionsOf);
}

function withButtons(block: KnownBlock, source?: string): KnownBlock[] {
  if (block.type === 'actions') return [block];
  const sections = asSections([block], source);
  const last = sections.at(-1);
  if (last && block.type === 'section' && block.accessory) last.accessory = block.accessory;
  return sections;
}

/** A button may stay only where all that it is about can still be read. */
export function isAllInWords(blocks: KnownBlock[]): boolean {
  return blocks.every((block) => wordsOf(block));
}

export function asSectionsWithButtons(blocks: KnownBlock[], source?: string): KnownBlock[] {
  return blocks.flatMap((block) => withButtons(block, source));
}

/** A button that opens an address becomes a link. Nobody is left looking for the others. */
function inPlaceOf(buttons: Button[]): string[] {
  const links = buttons.flatMap(({ url, text }) =>
    url ? [`<${escape(url).replaceAll('|', '%7C')}|${escape(text.text)}>`] : [],
  );
  const labels = [...new Set(buttons.filter(({ url }) => !url).map(({ text }) => escape(text.text)))].join(' · ');
  const note = `⚠️ Slack refused this message’s layout, so these buttons are missing: ${labels}\n\`/arc help\` lists what you can type. ${SEE_LOG}`;
  return labels ? [...links, note] : links;
}

function asText({ text, blocks, source }: Message): Message[] {
  const words = blocks.flatMap((block) => wordsOf(block, source) ?? []);
  const lines = words.map((each) => (each.type === 'mrkdwn' ? each.text : escape(each.text)));
  const whole = [...(lines.length > 0 ? lines : [text]), ...inPlaceOf(blocks.flatMap(buttonsOf))].join('\n\n');
  return pieces(whole, fittingEdit).map((piece) => ({ text: piece, blocks: [] }));
}

function withoutCharts(message: Message): Message {
  const blocks = message.blocks.flatMap((block): KnownBlock[] =>
    block.type === 'data_visualization'
      ? asSections([block]).flatMap(({ text }) => (text ? [{ type: 'context', elements: [text] }] : []))
      : [block],
  );
  return { ...message, blocks };
}

function withoutMarkdown(message: Message): Message {
  const { text, blocks, source } = withoutCharts(message);
  return {
    text,
    blocks: blocks.flatMap((each): KnownBlock[] => (each.type === 'markdown' ? asSections([each], source) : [each])),
  };
}

export function inForm(form: Form, messages: Message[]): Message[] {
  if (form === 'rich') return messages;
  if (form === 'chartless') return messages.map(withoutCharts);
  const keepsButtons = form === 'sections' && messages.every(({ blocks }) => isAllInWords(blocks));
  const simpler = messages.flatMap((message): Message[] => {
    if (form === 'simple') return [withoutMarkdown(message)];
    const { text, blocks, source } = message;
    return keepsButtons ? [{ text, blocks: asSectionsWithButtons(blocks, source) }] : asText(message);
  });
  if (simpler[0]) simpler[0].isNews = messages[0]?.isNews;
  return messages.at(-1)?.endsReply ? asEndOfReply(simpler) : simpler;
}
