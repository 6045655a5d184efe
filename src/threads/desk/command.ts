import type { Visitor } from '../../access/policy.js';
import { HELP, say } from '../../view/answers.js';
import type { Message } from '../../view/blocks.js';
import { textContent, type EntryOf } from '../entry.js';
import { permit } from '../gate.js';
import { bareWords, meansStop, namedText, typedText } from '../turns/typed-text.js';
import { listApps, matchingApps, recentChanges, useApp } from './apps.js';
import type { Desk } from './desk.js';
import { statusOf, stopAllOf } from './lists.js';
import { listSessions, resumeSession } from './sessions.js';

async function ask(desk: Desk, entry: EntryOf<'command'>, visitor: Visitor, text: string): Promise<undefined> {
  permit(desk, entry, visitor, 'ask');
  const root = await desk.postRoot(`${visitor.name} asked: ${await namedText(desk, text)}`);
  await desk.handOver(root, { kind: 'ask', user: entry.user, channel: entry.channel, content: textContent(text) });
  return undefined;
}

/** A word is a command only if the rest fits it too: "help me design a greeting" is a question. */
export async function onCommand(desk: Desk, entry: EntryOf<'command'>, visitor: Visitor): Promise<Message | undefined> {
  const [, first = '', rest = ''] = /^(\S*)\s*([^]*)$/.exec(entry.text.trim()) ?? [];
  const word = bareWords(first);
  const argument = typedText(desk, rest).replace(/^[\s`"'“‘<]+|[\s`"'”’>]+$/g, '');
  const isOneWord = !/\s/.test(argument);
  if (word === 'ask' && rest) return ask(desk, entry, visitor, rest);
  if (word === 'sessions' && /^\d{0,4}$/.test(argument))
    return listSessions(desk, entry, visitor, Number(argument || 1));
  if (word === 'resume' && isOneWord) return resumeSession(desk, entry, visitor, argument);
  if (word === 'use') {
    const matches = await matchingApps(desk, argument);
    if (isOneWord || matches.length > 0) return useApp(desk, entry, visitor, matches);
  }
  if (meansStop(bareWords(entry.text))) return stopAllOf(desk, entry);
  switch (rest ? undefined : word) {
    case '':
    case 'help':
    case 'ask':
      return HELP;
    case 'status':
      return statusOf(desk, entry);
    case 'apps':
      return listApps(desk, entry);
    case 'changes':
      return recentChanges(desk, entry);
    case 'export':
    case 'forget':
      return say(`Slash commands do not work in threads. Write “@Arc ${word}” in the thread that you mean.`);
    default:
      return ask(desk, entry, visitor, entry.text);
  }
}
