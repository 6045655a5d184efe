import type { Button, KnownBlock, MrkdwnElement, PlainTextElement, RichTextElement } from '@slack/types';
import { escape, type Message } from '../slack/message.js';
import { LIMITS } from './limits.js';

export { escape, type Message };

const graphemes = new Intl.Segmenter();

export function clip(text: string, mostChars: number): string {
  if (text.length <= mostChars) return text;
  const cut = graphemes.segment(text.slice(0, mostChars + 32)).containing(mostChars - 1)?.index ?? 0;
  return `${text.slice(0, cut).trimEnd()}…`;
}

export function oneLine(text: string, mostChars: number): string {
  return clip(
    text
      .slice(0, mostChars * 4)
      .replace(/\s+/g, ' ')
      .trim(),
    mostChars,
  );
}

/** For comparing texts whatever their case, spacing and punctuation. */
export function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
}

/** Text for one line of Markdown that we write ourselves. The pager sees to `<`. */
export function literal(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*_~[\]|#&]/g, '\\$&');
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Slack's markup for a link. */
export function link(url: string, label: string): string {
  return `<${escape(url).replaceAll('|', '%7C')}|${escape(oneLine(label, 100))}>`;
}

const TIME_FORMAT = '{date_short_pretty} {time}';

/** For our own markup. Slack shows it in each reader's time zone. */
export function localTime(ms: number): string {
  return `<!date^${Math.floor(ms / 1000)}^${TIME_FORMAT}|${utcTime(ms)}>`;
}

/** For whatever Slack cannot put into the reader's zone: Markdown, files, labels and text for Arc. */
export function utcTime(time: number | string): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? 'an unknown time' : `${date.toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

/** Anybody's text: nothing in it is parsed. */
export function plain(text: string, mostChars: number = LIMITS.sectionChars): PlainTextElement {
  return { type: 'plain_text', text: clip(text, mostChars).trim() || '…', emoji: false };
}

/** Our own markup: the caller escapes whatever it did not write. */
export function markup(text: string): MrkdwnElement {
  return { type: 'mrkdwn', text: clip(text, LIMITS.sectionChars), verbatim: true };
}

export function section(text: PlainTextElement | MrkdwnElement): KnownBlock {
  return { type: 'section', text };
}

export function context(...elements: (PlainTextElement | MrkdwnElement)[]): KnownBlock {
  return { type: 'context', elements };
}

/**
 * Anybody's text, into which the bot has written `times` with `utcTime`. Those are shown in each reader's zone, and
 * nothing else is parsed. Without any, it is an `ordinary` block.
 */
export function withTimes(
  text: string,
  times: (number | undefined)[] = [],
  ordinary: (text: PlainTextElement) => KnownBlock = section,
): KnownBlock {
  const whole = plain(text);
  const written = new Map(times.flatMap((ms) => (ms !== undefined && Number.isFinite(ms) ? [[utcTime(ms), ms]] : [])));
  const pieces = written.size > 0 ? whole.text.split(new RegExp(`(${[...written.keys()].join('|')})`)) : [];
  if (pieces.length < 2) return ordinary(whole);
  const elements = pieces.filter(Boolean).map((piece): RichTextElement => {
    const ms = written.get(piece);
    if (ms === undefined) return { type: 'text', text: piece };
    return { type: 'date', timestamp: Math.floor(ms / 1000), format: TIME_FORMAT, fallback: piece };
  });
  return { type: 'rich_text', elements: [{ type: 'rich_text_section', elements }] };
}

export function actions(...buttons: Button[]): KnownBlock[] {
  if (buttons.length === 0) return [];
  return [
    { type: 'actions', elements: buttons.slice(0, LIMITS.buttons) },
    ...actions(...buttons.slice(LIMITS.buttons)),
  ];
}

export function notification(text: string): string {
  return escape(oneLine(text, LIMITS.notificationChars)) || '…';
}
