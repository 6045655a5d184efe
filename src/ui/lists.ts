import type { KnownBlock } from '@slack/types';
import { lastSegment, partsOf } from '../google/names.js';
import { isDm } from '../slack/place.js';
import { appLink, type AppLabel } from './app-label.js';
import { context, escape, link, localTime, markup, oneLine, plain, section } from './blocks.js';

/** Rows on a page. */
export const ROWS = 10;

/** A thread or a session in a list. */
export interface Row {
  title: string;
  url?: string;
  at?: number;
  detail?: string;
  channel?: string;
}

export function shownTitle(title: string): string {
  return oneLine(title, 100);
}

function rowBlock({ title, url, at, detail, channel }: Row): KnownBlock {
  const parts = [
    url ? link(url, shownTitle(title)) : escape(shownTitle(title)),
    channel && (isDm(channel) ? 'DM' : `<#${channel}>`),
    detail && escape(detail),
    at && localTime(at),
  ];
  return section(markup(parts.filter(Boolean).join(' · ')));
}

export function listBlocks(heading: string, rows: Row[], empty: string): KnownBlock[] {
  return [section(markup(`*${heading}*`)), ...(rows.length > 0 ? rows.map(rowBlock) : [context(plain(empty))])];
}

/** `under` gives what follows an app's line. */
export function appBlocks(
  apps: AppLabel[],
  noteOn: (app: AppLabel) => string | undefined,
  under: (app: AppLabel) => KnownBlock[] = () => [],
): KnownBlock[] {
  // Copies of an app in several projects share their name and their id.
  const spansProjects = new Set(apps.map(({ name }) => partsOf(name).project)).size > 1;
  const lines = apps.slice(0, 40).flatMap((app) => {
    const id = `\`${lastSegment(app.name)}\`${spansProjects ? ` in \`${partsOf(app.name).project}\`` : ''}`;
    return [section(markup([appLink(app), id, noteOn(app)].filter(Boolean).join(' · '))), ...under(app)];
  });
  const none = context(plain('None is open to you. Ask whoever runs the bot.'));
  return [section(markup('*Apps*')), ...(lines.length > 0 ? lines : [none])];
}
