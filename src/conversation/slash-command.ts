import { UNKNOWN_APP } from '../access/rules.js';
import { type Action, type Answer, type Visitor } from '../runtime/action.js';
import type { AppInUse } from '../runtime/context.js';
import type { EntryKinds } from '../runtime/entries.js';
import { panelMaker } from '../runtime/panels.js';
import { defineSpec } from '../runtime/spec.js';
import { textContent } from '../slack/events/content.js';
import { say } from '../ui/answers.js';
import { bareWords } from '../ui/normalise.js';
import { bindThread, channelApp } from './channel-app.js';
import { appsMeant, type Apps } from './command-app.js';
import { begins, callOf, ensureNamesKnown, fits, lineOf, type Typing } from './command-line.js';
import type { Command } from './command.js';
import { currentContent } from './current-words.js';
import type { Desk, DeskLane } from './desk.js';
import { mentionOf, threadEntry, type CommandEntry } from './entries.js';
import type { Help } from './help.js';
import { linkedApp } from './linked-app.js';
import { hintSchema, nearMiss, renderHint } from './near-miss.js';
import { hasAnythingToStop, stoppingEverywhere } from './stop-everywhere.js';
import { stopIn } from './stop-words.js';
import { namedText, typedText } from './typed-text.js';
import { withRestUnsent } from './words.js';

const HINTS = defineSpec({ name: 'hints', uses: [], deskPanel: hintSchema });

/**
 * Starts a thread with a question. `typed` is in Slack's encoding; if it came in a message, that goes as it reads now.
 * The thread finds its app itself, unless that `isChosen`.
 */
export function askingInNewThread(
  desk: Desk,
  typed: string,
  visitor: Visitor,
  app = visitor.app.name,
  isChosen = false,
): Action {
  const { id: user, name, cause } = visitor;
  async function run(): Promise<void> {
    const ts = mentionOf(desk.name);
    const text = ts ? (await currentContent(desk, ts)).text : typed;
    const root = await desk.postRoot(`${name} asked: ${await namedText(desk, text)}`);
    if (isChosen) await bindThread(desk, root, app);
    await desk.handOver(root, threadEntry, {
      kind: 'ask',
      user,
      channel: desk.place.channel,
      receivedAt: cause.at,
      content: textContent(text),
    });
  }
  // The thread asks which app is meant.
  return app === UNKNOWN_APP ? { may: 'use', anyApp: true, run } : { may: 'ask', app, run };
}

/** To follow an app sends no request to it, so a question is for the app of the channel's new threads. */
async function askingByLink(desk: Desk, text: string, visitor: Visitor, app?: string): Promise<Action> {
  return askingInNewThread(
    desk,
    text,
    visitor,
    await linkedApp(desk, textContent(text), app ?? (await channelApp(desk))),
    !!app,
  );
}

async function appsOf(desk: Desk, { app }: CommandEntry): Promise<Apps> {
  return app ? [app] : appsMeant(desk);
}

/** Where several may be meant, a command that takes no app's name is about that of new threads. */
async function appInUse(desk: Desk, entry: CommandEntry): Promise<AppInUse> {
  const [app, another] = await appsOf(desk, entry);
  return { app: another ? await channelApp(desk) : app, of: entry.app ? 'thread' : 'channel' };
}

export const deskHintKind = panelMaker<DeskLane>()({
  render: renderHint,
  buttons: {
    ask(desk, { content }, { visitor }) {
      const action = askingInNewThread(desk, content.text, visitor);
      return { ...action, run: async (): Promise<Answer> => (await action.run()) ?? say('Sent to Arc.') };
    },
  },
});

/** `words` are the commands that work in a thread. */
export function commandKinds(commands: Command[], words: string[], help: Help): EntryKinds<DeskLane, CommandEntry> {
  const known = { commands, words: [...words, 'help'] };

  async function commanding(desk: DeskLane, typing: Typing): Promise<Action | undefined> {
    const command = commands.find((each) => begins(typing.line, each));
    const call = command && (await callOf(desk, command, typing));
    if (!call) return undefined;
    if (!(await fits(desk, command, call))) {
      await ensureNamesKnown(desk, command, call);
      return undefined;
    }
    const access = (await command.access?.(desk, call)) ?? { may: command.may, anyApp: command.anyApp };
    return { ifRefused: command.ifRefused, ...access, run: () => command.run(desk, { ...call, app: access.app }) };
  }

  async function route(desk: DeskLane, entry: CommandEntry, visitor: Visitor): Promise<Action> {
    const { text, user, channel } = entry;
    const line = lineOf(text);
    if (begins(line, { word: 'ask' }) && line.rest) return askingByLink(desk, line.rest, visitor, entry.app);
    const typing = { text, line, visitor, apps: await appsOf(desk, entry) };
    const action = await commanding(desk, typing);
    if (action) return action;
    const typed = typedText(desk, text);
    const stop = stopIn(typed);
    if (stop && (!stop.hasMore || (await hasAnythingToStop(desk, user))))
      return withRestUnsent(stoppingEverywhere(desk, user), stop);
    if (['', 'help', 'ask'].includes(bareWords(typed))) return help(desk, visitor);
    const miss = await nearMiss(desk, known, typing, 'slash');
    if (!miss) return askingByLink(desk, text, visitor);
    const hint = { type: 'hint', id: desk.newPanelId(), ...miss, content: textContent(text) } as const;
    return { may: 'use', anyApp: true, run: () => desk.part(HINTS).privately(hint, { user, channel }) };
  }
  return { command: { from: 'person', appInUse, route } };
}
