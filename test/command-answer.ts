import { expect } from 'vitest';
import type { World } from './world.js';

/** Types a command, and gives its answer: a private one, or the channel's news of `/arc use`. */
export async function answerTo({ slack }: World, line: string, user = 'UEDITOR', channel = 'CGENERAL') {
  const answers = () => [
    ...slack.ephemerals(user),
    ...slack.history(channel).filter(({ text }) => text.includes('now use')),
  ];
  const before = new Set(answers().map(({ ts }) => ts));
  const fresh = () => answers().findLast(({ ts }) => !before.has(ts));
  await slack.command(line, { user, channel });
  await expect.poll(fresh).toBeDefined();
  return fresh()!.text;
}
