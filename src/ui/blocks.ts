import type { Button, KnownBlock, MrkdwnElement, PlainTextElement } from '@slack/types';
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

/** Slack shows this in each reader's time zone. */
export function localTime(ms: number): string {
  return `<!date^${Math.floor(ms / 1000)}^{date_short_pretty} {time}|${utcTime(ms)}>`;
}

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
