import type { Message } from '../slack/message.js';
import { sayBlocks } from '../ui/answers.js';
import { markup, section } from '../ui/blocks.js';
import type { Command } from './command.js';

/** These two are recognised by the router of commands, because they look at more than a word and an argument. */
const OWN: Pick<Command, 'word' | 'usage' | 'about' | 'may'>[] = [
  { word: 'stop', about: 'stop your running turns', may: 'use' },
  { word: 'ask', usage: '<question>', about: 'for a question that looks like a command', may: 'ask' },
];

export function helpFor(commands: Command[], words: string[]): Message {
  const lines = [...commands, ...OWN].map(
    ({ word, usage, about, may }) =>
      `\`/arc ${word}${usage ? ` ${usage}` : ''}\` ${about}${may === 'edit' ? ' (editors)' : ''}`,
  );
  const list = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(words.map((word) => `\`${word}\``));
  return sayBlocks('How to use Arc', [
    section(markup('*Ask Arc* by mentioning it, in a DM, or with `/arc <question>`. Each thread is one session.')),
    section(markup(lines.join('\n'))),
    section(markup(`*In a thread*, mention Arc with ${list}.`)),
  ]);
}
