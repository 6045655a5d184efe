import { z } from 'zod';
import { isOpenToAll } from '../access/rules.js';
import { originSchema } from '../runtime/action.js';
import type { EntryKinds } from '../runtime/entries.js';
import type { Audience } from '../slack/audience.js';
import { isDm } from '../slack/place.js';
import { withTyped } from '../ui/answers.js';
import { escape } from '../ui/blocks.js';
import type { DeskLane } from './desk.js';
import type { CommandEntry } from './entries.js';
import type { TaskCommand } from './task.js';

/** A task that somebody started from App Home. `channel` is where it runs, and `words` are as they typed them. */
export const taskEntry = originSchema.extend({
  kind: z.literal('task'),
  word: z.string(),
  app: z.string(),
  words: z.string().optional(),
});

/** They are still on the Home tab, so an answer in their DM must stay until they come, and show as unread. */
function lasting(user: string, channel: string): Audience {
  return { user, channel, actedAt: undefined };
}

/** A task is its command, typed in that channel and about that app. */
export function taskKinds(
  tasks: TaskCommand[],
  { command }: EntryKinds<DeskLane, CommandEntry>,
): EntryKinds<DeskLane, z.output<typeof taskEntry>> {
  return {
    task: {
      from: 'person',
      hears: (_, { word }) => tasks.some((each) => each.word === word),
      appInUse: (_, { app }) => Promise.resolve({ app, of: 'thread' }),
      async during(desk, { user, channel, words }, handle) {
        const answer = withTyped(await handle(), [words]);
        return answer && isDm(channel) ? desk.whisper(lasting(user, channel), answer) : answer;
      },
      async route(desk, { word, app, words = '', ...origin }, visitor) {
        const text = `${word} ${escape(words)}`;
        const audience = isDm(origin.channel) ? lasting(origin.user, origin.channel) : visitor.audience;
        const action = await command.route(desk, { ...origin, kind: 'command', text, app }, { ...visitor, audience });
        // To start a task on an app is to choose it.
        const mayChoose = visitor.isEditor || isOpenToAll(desk.services.policy.rules, visitor.app);
        return mayChoose ? action : { ...action, app, may: 'edit' };
      },
    },
  };
}
