import type { MrkdwnElement, PlainTextElement } from '@slack/types';
import type { Credit } from '../../studio/ledger/credit.js';
import { MRKDWN, titleWithMove } from '../../studio/wording.js';
import { oneLine, plain } from '../../ui/blocks.js';
import type { Line } from './news.js';

export function lineTitle(line: Line): string {
  return titleWithMove({ ...line, name: oneLine(line.name, 80) });
}

/** Bullets in Slack's markup, and how many of `total` they leave out. */
export function bullets(titles: string[], total = titles.length): string[] {
  const rest = total > titles.length ? [`and ${total - titles.length} more`] : [];
  return [...titles.map((title) => `• ${title}`), ...rest];
}

/** Each title once, with how often it occurs. */
export function counted(titles: string[]): { title: string; count: number }[] {
  const counts = new Map<string, number>();
  for (const title of titles) counts.set(title, (counts.get(title) ?? 0) + 1);
  return [...counts].map(([title, count]) => ({ title, count }));
}

export function countedBullets(titles: { title: string; count: number }[], total: number): string[] {
  const shown = titles.reduce((sum, { count }) => sum + count, 0);
  const texts = titles.map(({ title, count }) => `${MRKDWN.text(title)}${count > 1 ? ` (${count} times)` : ''}`);
  return bullets(texts, texts.length + total - shown);
}

export function isUnapproved(credit: Credit): boolean {
  if (credit.kind === 'turn') return !credit.asker.approver;
  return credit.kind === 'uncertain' && credit.askers.some(({ approver }) => !approver);
}

export function accountNote(account: string | undefined): (PlainTextElement | MrkdwnElement)[] {
  return account ? [plain(`Read under ${account}’s Google account`)] : [];
}
