import { z } from 'zod';
import { say } from '../ui/answers.js';
import { deferredAnswers } from './answer.js';
import { answerEntry } from './deferred-answers.js';
import type { EntryKinds } from './entries.js';
import { defineLane } from './lane-kind.js';
import type { Lane } from './lane.js';
import { lookUp } from './look-up.js';
import { TIDINGS_KIND, tidingsEntry } from './tidings.js';

const MOST_TOLD = 50;

/** `*` names nobody, and a whole workspace is not sent a DM. */
async function editorsOf(lane: Lane, apps: string[]): Promise<string[]> {
  const { policy, directory } = lane.services;
  const ids = new Set(apps.flatMap((app) => policy.app(app).editors).filter((id) => id !== '*'));
  const people = [...ids].map(async (id) =>
    id.startsWith('S') ? ((await lookUp(lane, () => directory.groupMembers(id))) ?? []) : [id],
  );
  return (await Promise.all(people)).flat();
}

const entries: EntryKinds<Lane, z.output<typeof tidingsEntry>> = {
  tidings: {
    from: 'bot',
    async apply(lane, { text, apps, users }) {
      for (const user of [...new Set([...users, ...(await editorsOf(lane, apps))])].slice(0, MOST_TOLD)) {
        await lane.services.chat.dm(user, say(text), lane.signal).catch((error: unknown) => {
          lane.signal.throwIfAborted();
          lane.log.warn({ err: error, user }, 'somebody could not be told of trouble with the store');
        });
      }
    },
  },
};

/** Tells people things in private, for those who cannot wait for Slack. */
export const tidingsLane = defineLane({
  name: TIDINGS_KIND,
  record: z.object({}),
  entries: [
    [tidingsEntry, entries],
    [answerEntry, deferredAnswers],
  ],
  lifeMs: () => 0,
});
