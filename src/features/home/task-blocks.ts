import type { Button, KnownBlock } from '@slack/types';
import type { AppRules } from '../../access/rules.js';
import type { Desk } from '../../conversation/desk.js';
import type { TaskCommand } from '../../conversation/task.js';
import type { Visitor } from '../../runtime/action.js';
import { isDm } from '../../slack/place.js';
import { appTitle, type AppLabel } from '../../ui/app-label.js';
import { actions, context, link, markup, plain, plural } from '../../ui/blocks.js';
import { buttonsFor } from '../../ui/buttons.js';
import { appBlocks } from '../../ui/lists.js';
import { loadNames } from '../apps/index.js';
import { placesFor } from './places.js';
import { HOME } from './spec.js';
import { joinFirst, TASK_VERB, taskValue } from './start.js';
import { readVisit, type Visit } from './visit.js';

/** With the rest of the page, their blocks stay under Slack's hundred. */
const MOST_APPS = 10;

interface Offer {
  app: AppLabel;
  tasks: TaskCommand[];
}

function buttonOf({ word, task: { label, takes, warning } }: TaskCommand, app: AppLabel, index: number): Button {
  const button = buttonsFor(taskValue(word, app.name))(TASK_VERB, typeof takes === 'object' ? `${label}…` : label, {
    index,
  });
  if (!warning) return button;
  const [title, text] = [plain(`${label} ${appTitle(app)}?`, 100), plain(warning)];
  return { ...button, confirm: { title, text, confirm: plain(label), deny: plain('Cancel'), style: 'danger' } };
}

/** The buttons and, if one of them was just pressed, where its task goes on. */
function rowOf(desk: Desk, { app, tasks }: Offer, { started }: Visit): KnownBlock[] {
  const buttons = actions(...tasks.map((task, index) => buttonOf(task, app, index)));
  const pressed = desk.taskCommands.find(({ word }) => word === started?.word)?.task;
  const isOfRow = tasks.some(({ task }) => !task.takes === !pressed?.takes);
  if (!started || !pressed || started.app !== app.name || !isOfRow) return buttons;
  const { channel, isOutside } = started;
  if (isOutside) return [...buttons, ...joinFirst(pressed.label, channel).blocks];
  const { url } = desk.part(HOME).services.chat.identity;
  const where = isDm(channel) ? link(`${url}archives/${channel}`, 'your DM with Arc') : `<#${channel}>`;
  return [...buttons, context(markup(`➡️ *${pressed.label}* goes on in ${where}.`))];
}

async function tasksOn(desk: Desk, person: { user: string; dm?: string }, app: AppRules): Promise<TaskCommand[]> {
  const isOffered = async (task: TaskCommand): Promise<boolean> =>
    !(await placesFor(desk, person, task, app).next()).done && (await task.task.isOffered?.(desk, app.name)) !== false;
  const verdicts = await Promise.all(desk.taskCommands.map(isOffered));
  return desk.taskCommands.filter((_, index) => verdicts[index]);
}

/** The apps with what this person may start on each, and the tasks that are about no one app. */
export async function taskBlocks(
  desk: Desk,
  { id: user, cause }: Visitor,
): Promise<Record<'apps' | 'own', KnownBlock[]>> {
  const { policy, settings } = desk.part(HOME).services;
  // A listener may read an app's calls without using it.
  const [visit, all] = await Promise.all([readVisit(desk, user), policy.appsFor(user, 'survey')]);
  const shown = all.slice(0, MOST_APPS);
  await loadNames(
    desk,
    shown.filter(({ shortName }) => !shortName),
    cause.principal,
  );
  const offers = await Promise.all(
    shown.map(async (app): Promise<Offer> => ({
      app: desk.labelOf(app.name, cause.principal),
      tasks: await tasksOn(desk, { user, dm: visit.dm }, app),
    })),
  );
  const row = ({ app, tasks }: Offer, isOwn: boolean): KnownBlock[] =>
    rowOf(desk, { app, tasks: tasks.filter(({ task }) => !task.takes === isOwn) }, visit);
  const lines = appBlocks(
    offers.map(({ app }) => app),
    ({ name }) => (name === settings.apps[0] && settings.apps.length > 1 ? 'the default' : undefined),
    (app) => offers.filter((offer) => offer.app === app).flatMap((offer) => row(offer, false)),
  );
  const rest = all.length - shown.length;
  return {
    apps: [...lines, ...(rest > 0 ? [context(markup(`\`/arc apps\` lists ${plural(rest, 'more app')}.`))] : [])],
    own: offers.map((offer) => row(offer, true)).find((blocks) => blocks.length > 0) ?? [],
  };
}
