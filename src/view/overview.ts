import type { HomeView, KnownBlock } from '@slack/types';
import { context, escape, link, localTime, markup, oneLine, plain, section } from './blocks.js';
import type { AppLabel } from './panel.js';
import { appLink } from './reply.js';

/** A thread or a session in a list. */
export interface Row {
  title: string;
  url?: string;
  at?: number;
  detail?: string;
}

function rowBlock({ title, url, at, detail }: Row): KnownBlock {
  const parts = [url ? link(url, title) : escape(oneLine(title, 100)), detail && escape(detail), at && localTime(at)];
  return section(markup(parts.filter(Boolean).join(' · ')));
}

export function listBlocks(heading: string, rows: Row[], empty: string): KnownBlock[] {
  return [section(markup(`*${heading}*`)), ...(rows.length > 0 ? rows.map(rowBlock) : [context(plain(empty))])];
}

export function appBlocks(apps: AppLabel[], current: string, currentNote: string): KnownBlock[] {
  const lines = apps.slice(0, 40).map((app) => {
    const id = app.name.slice(app.name.lastIndexOf('/') + 1);
    return section(markup(`${appLink(app)} · \`${id}\`${app.name === current ? ` · ${currentNote}` : ''}`));
  });
  return [section(markup('*Apps*')), ...lines];
}

export function homeView(parts: KnownBlock[][]): HomeView {
  const intro: KnownBlock[] = [
    { type: 'header', text: plain('Arc') },
    context(markup('Question, change and evaluate your agents. Mention Arc, send it a DM, or try `/arc help`.')),
  ];
  return { type: 'home', blocks: [...intro, ...parts.flatMap((part): KnownBlock[] => [{ type: 'divider' }, ...part])] };
}
