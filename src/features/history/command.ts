import type { Command } from '../../conversation/command.js';
import type { Desk } from '../../conversation/desk.js';
import { Refused, type Answer, type Cause } from '../../runtime/action.js';
import { reach, type App } from '../../studio/app.js';
import { diffOf } from '../../studio/compare/moves.js';
import { appRemoved, STALE } from '../../ui/answers.js';
import { accessToRead, appMeant, namesAnApp } from '../apps/index.js';
import { readPage } from './page.js';
import { HISTORY, type DiffPanel, type ExportPanel, type Page, type Position } from './panel.js';

export const UNREADABLE = 'The changelog could not be read.';

/** A list keeps its app when the channel gets another, but not once that app has left the settings. */
export function appOf(desk: Desk, name: string, { principal }: Cause): App {
  const app = reach(desk, name, principal);
  if (!app.settings.apps.includes(name)) throw new Refused(appRemoved(name, 'channel'));
  return app;
}

export function showPrivately(
  desk: Desk,
  panel: Page | DiffPanel | ExportPanel,
  { by, channel }: Cause,
): Promise<Answer> {
  return desk.part(HISTORY).privately(panel, { user: by.id, channel });
}

export async function showPage(desk: Desk, name: string, trail: Position[], cause: Cause): Promise<Answer> {
  return showPrivately(desk, await readPage(appOf(desk, name, cause), cause.by.id, trail), cause);
}

export async function showDiff(desk: Desk, page: Page, index: number, cause: Cause): Promise<Answer> {
  const change = page.entries[index];
  if (change?.kind !== 'change') return STALE;
  const diff = await diffOf(appOf(desk, page.app.name, cause), { ...change, move: change.versions });
  return showPrivately(desk, { type: 'change-diff', id: desk.newPanelId(), page, change, diff }, cause);
}

export const changesCommand: Command = {
  word: 'changes',
  usage: '[app]',
  about: 'who changed what in the app, with diffs',
  task: { label: 'See what changed', stage: 'check', takes: 'app' },
  may: 'use',
  needsAccount: true,
  ifRefused: UNREADABLE,
  fits: namesAnApp,
  access: async (desk, call) => accessToRead(desk, await appMeant(desk, call), call.apps),
  run: (desk, { visitor, app = visitor.app.name }) => showPage(desk, app, [], visitor.cause),
};
