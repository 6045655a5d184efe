import type { KnownBlock } from '@slack/types';
import { z } from 'zod';
import type { Admitted, Refusal } from '../access/policy.js';
import { UNKNOWN_APP } from '../access/rules.js';
import type { Action, Cause, Visitor } from '../runtime/action.js';
import type { LaneContext } from '../runtime/context.js';
import type { Handled } from '../runtime/lane-kind.js';
import { denialMessage } from '../runtime/look-up.js';
import { panelMaker } from '../runtime/panels.js';
import { defineSpec } from '../runtime/spec.js';
import type { Message } from '../slack/message.js';
import { appRemoved, editorNames, sayBlocks } from '../ui/answers.js';
import { appLink } from '../ui/app-label.js';
import { actions, context, escape, markup, section } from '../ui/blocks.js';
import type { Buttons } from '../ui/buttons.js';
import { appsMeant } from './command-app.js';
import { ruleOn, tasksAmong, type Listed } from './task.js';

/** It holds only the button: what that shows is worked out for whoever presses. */
const helpSchema = z.object({ type: z.literal('help'), id: z.string(), app: z.string() });
const HELP = defineSpec({ name: 'help', uses: ['policy', 'settings'], deskPanel: helpSchema });

const TITLE = 'How to use Arc';

const ASK: Listed = {
  word: 'ask',
  usage: '<question>',
  about: 'for a question that looks like a command',
  may: 'ask',
  task: { label: 'Ask Arc', stage: 'build', takes: { words: 'Your question or request' }, typed: '@Arc <question>' },
};

/** The router of commands knows these two itself, because they look at more than a word and an argument. */
export const OWN_COMMANDS: Listed[] = [
  ASK,
  { word: 'stop', about: 'stop your running turns', may: 'use', anyApp: true },
];

/** Gives a person the help. */
export type Help = (lane: LaneContext, visitor: Visitor) => Promise<Action>;

function code(text: string): string {
  return `\`${escape(text)}\``;
}

/** Uncut: Slack may otherwise hide the end behind "see more". */
function listBlocks(lines: string[]): KnownBlock[] {
  return lines.length > 0 ? [{ type: 'section', text: markup(lines.join('\n')), expand: true }] : [];
}

/** How somebody stands with the app that commands mean here, and with that of new threads, which may be another. */
interface Reader {
  commanding: Admitted;
  asking: Admitted;
}

async function readerOf(lane: LaneContext, visitor: Visitor, app: string): Promise<Reader> {
  async function standing(name: string): Promise<Admitted> {
    if (name === visitor.app.name) return visitor;
    const verdict = await lane.part(HELP).services.policy.admit(visitor.id, name, visitor.cause);
    return typeof verdict === 'string' ? visitor : verdict;
  }
  return { commanding: await standing(app), asking: await standing((await lane.appInUse()).app) };
}

function refusalOf(lane: LaneContext, { commanding, asking }: Reader, command: Listed): Refusal | undefined {
  const person = command === ASK ? asking : commanding;
  return lane.part(HELP).services.policy.refusal(person, ruleOn(command, person.app), command.anyApp);
}

/** Why this person cannot ask Arc here, and what to do about it. Undefined if they can. */
async function whyNoAsking(lane: LaneContext, reader: Reader): Promise<KnownBlock[] | undefined> {
  const refusal = refusalOf(lane, reader, ASK);
  return refusal && (await denialMessage(lane.part(HELP).services.policy, refusal, reader.asking.app.name, '')).blocks;
}

async function byTask(
  lane: LaneContext,
  reader: Reader,
  commands: Listed[],
  { principal }: Cause,
): Promise<KnownBlock[]> {
  const { name: app } = reader.commanding.app;
  if (!lane.part(HELP).services.settings.apps.includes(app))
    return appRemoved(app, lane.place.root ? 'thread' : 'channel').blocks;
  const on = (name: string): string => ` on ${appLink(lane.labelOf(name, principal))}`;
  const asked = reader.asking.app.name;
  const lines: string[] = [];
  for (const command of tasksAmong(commands)) {
    const { label, takes, typed, isOffered } = command.task;
    if (refusalOf(lane, reader, command) || (await isOffered?.(lane, app)) === false) continue;
    const usual = `/arc ${command.word}${typeof takes === 'object' ? ` ${command.usage}` : ''}`;
    lines.push(
      `${label}${command === ASK && asked !== app && asked !== UNKNOWN_APP ? on(asked) : ''}: ${code(typed ?? usual)}`,
    );
  }
  const inThread = context(markup('Each thread is one session. In it, write `@Arc stop` or `@Arc undo`.'));
  return [
    ...listBlocks(lines.length > 0 ? [`*What you can do here*${on(app)}`, ...lines] : []),
    ...((await whyNoAsking(lane, reader)) ?? [inThread]),
  ];
}

async function everything(lane: LaneContext, reader: Reader, commands: Listed[], words: string[]): Promise<Message> {
  const open = commands.filter((each) => !refusalOf(lane, reader, each));
  const forEditors = commands.filter((each) => refusalOf(lane, reader, each) === 'not-editor');
  const either = new Intl.ListFormat('en-GB', { type: 'disjunction' });
  const editors =
    forEditors.length > 0
      ? editorNames(await lane.part(HELP).services.policy.presentEditors(reader.commanding.app.name))
      : '';
  const closed = `Only editors may use ${either.format(forEditors.map(({ word }) => code(word)))} here${editors && `: ${editors}`}.`;
  return sayBlocks(TITLE, [
    ...listBlocks(open.map(({ word, usage, about }) => `${code(`/arc ${word}${usage ? ` ${usage}` : ''}`)} ${about}`)),
    ...((await whyNoAsking(lane, reader)) ?? [
      section(markup(`*In a thread*, mention Arc with ${either.format(words.map(code))}.`)),
    ]),
    ...(forEditors.length > 0 ? [context(markup(closed))] : []),
  ]);
}

/** This rule also admits in an approvals channel where the bot answers nothing else. */
function helping(
  lane: LaneContext,
  visitor: Visitor,
  app: string,
  write: (reader: Reader) => Message | Promise<Message>,
): Action {
  return { may: { owner: visitor.id }, app, anyApp: true, run: async () => write(await readerOf(lane, visitor, app)) };
}

/** Each kind of lane that gives the help needs its panel. */
export interface Helping {
  help: Help;
  panel: Handled;
}

/** `words` are the commands that work in a thread. */
export function helpFor(commands: Listed[], words: string[]): Helping {
  const kind = panelMaker<LaneContext>()({
    render: (_: z.output<typeof helpSchema>, button: Buttons<'all'>) => [
      sayBlocks(TITLE, actions(button('all', 'All commands'))),
    ],
    buttons: {
      all: (lane, { app }, { visitor }) =>
        helping(lane, visitor, app, (reader) => everything(lane, reader, commands, words)),
    },
  });
  async function help(lane: LaneContext, visitor: Visitor): Promise<Action> {
    const { id: user, cause } = visitor;
    const [app] = await appsMeant(lane);
    return helping(lane, visitor, app, async (reader) => {
      const panel = { type: 'help', id: lane.newPanelId(), app } as const;
      const more = await lane.part(HELP).privately(panel, { user, channel: cause.channel });
      return sayBlocks(TITLE, [...(await byTask(lane, reader, commands, cause)), ...more.blocks]);
    });
  }
  return { help, panel: [helpSchema, { help: kind }] };
}
