import { UNKNOWN_APP } from '../access/rules.js';
import { answering, type Action, type Answer, type Visitor } from '../runtime/action.js';
import type { EntryKinds } from '../runtime/entries.js';
import { panelMaker } from '../runtime/panels.js';
import { defineSpec } from '../runtime/spec.js';
import { textContent } from '../slack/events/content.js';
import type { Message } from '../slack/message.js';
import { say } from '../ui/answers.js';
import { bareWords } from '../ui/normalise.js';
import type { Call, Command } from './command.js';
import type { Desk, DeskLane } from './desk.js';
import { threadEntry, type CommandEntry } from './entries.js';
import { linkedApp } from './linked-app.js';
import { hintSchema, nearestWord, renderHint, splitWord } from './near-miss.js';
import { hasAnythingToStop, stoppingEverywhere } from './stop-everywhere.js';
import { stopIn } from './stop-words.js';
import { namedText, typedText } from './typed-text.js';
import { withRestUnsent } from './words.js';

const HINTS = defineSpec({ name: 'hints', uses: [], deskPanel: hintSchema });

/** Starts a thread with a question. `text` is in Slack's encoding. */
export function askingInNewThread(desk: Desk, text: string, visitor: Visitor, app = visitor.app.name): Action {
  const { id: user, name, cause } = visitor;
  async function run(): Promise<void> {
    const root = await desk.postRoot(`${name} asked: ${await namedText(desk, text)}`);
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

async function askingByLink(desk: Desk, text: string, visitor: Visitor): Promise<Action> {
  return askingInNewThread(desk, text, visitor, await linkedApp(desk, textContent(text), visitor.app.name));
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
export function commandKinds(commands: Command[], words: string[], help: Message): EntryKinds<DeskLane, CommandEntry> {
  const slashWords = [...commands.map((each) => each.word), 'stop', 'help'];

  /** A command's word, or nearly one, is taken for a slip unless a sentence follows that the command has no use for. */
  async function meantWord(desk: DeskLane, word: string, call: Call): Promise<string | undefined> {
    const { argument } = call;
    const all = [...slashWords, ...words];
    // Both words may be the name, as in "roll back".
    const whole = nearestWord(bareWords(`${word} ${argument}`), all);
    const meant = nearestWord(word, all);
    if (whole || !meant) return whole;
    const isSlip = !/\s|\?$/.test(argument) && (meant === word || /^\d*$/.test(argument));
    const usesIt =
      !!argument && (await commands.find((each) => each.word === meant && !each.takesAnyWords)?.fits?.(desk, call));
    return isSlip || usesIt ? meant : undefined;
  }

  async function route(desk: DeskLane, { text, user, channel }: CommandEntry, visitor: Visitor): Promise<Action> {
    const [first, rest] = splitWord(text.trim());
    const word =
      rest.startsWith(':') && !commands.some((each) => each.word === first && each.takesNote) ? `${first}:` : first;
    if (word === 'ask' && rest) return askingByLink(desk, rest, visitor);
    const typed = await namedText(desk, rest);
    const call = { visitor, text, typed, argument: typed.replace(/^[\s`"'“‘<]+|[\s`"'”’>]+$/g, '') };
    const command = commands.find((each) => each.word === word);
    if (command && (await (command.fits?.(desk, call) ?? !rest))) {
      const access = (await command.access?.(desk, call)) ?? { may: command.may, anyApp: command.anyApp };
      return { ifRefused: command.ifRefused, ...access, run: () => command.run(desk, { ...call, app: access.app }) };
    }
    const stop = stopIn(typedText(desk, text));
    if (stop && (!stop.hasMore || (await hasAnythingToStop(desk, user))))
      return withRestUnsent(stoppingEverywhere(desk, user), stop);
    if (!rest && ['', 'help', 'ask'].includes(word)) return answering(help);
    const meant = await meantWord(desk, word, call);
    if (!meant) return askingByLink(desk, text, visitor);
    const works = slashWords.includes(meant) ? 'asCommand' : 'inThread';
    const usage = commands.find((each) => each.word === meant)?.usage;
    const hint = {
      type: 'hint',
      id: desk.newPanelId(),
      word: meant,
      usage,
      works,
      content: textContent(text),
    } as const;
    return { may: 'use', anyApp: true, run: () => desk.part(HINTS).privately(hint, { user, channel }) };
  }
  return { command: { from: 'person', route } };
}
