import { z } from 'zod';
import { defineFeature, threadPanel } from '../../../src/conversation/feature.js';
import { defineSpec } from '../../../src/runtime/spec.js';
import { say } from '../../../src/ui/answers.js';
import { actions, plain, section } from '../../../src/ui/blocks.js';
import type { Buttons } from '../../../src/ui/buttons.js';
import { pack } from '../../../src/ui/pack.js';

const poll = z.object({ type: z.literal('poll'), id: z.string(), likedBy: z.string().optional() });

const RATING = defineSpec({
  name: 'rating',
  uses: [],
  state: z.object({ likes: z.number().default(0) }),
  panel: poll,
});

export const rating = defineFeature(RATING, {
  hooks: {
    turnEnded: (thread) => thread.part(RATING).show({ type: 'poll', id: thread.newPanelId() }),
    ongoing: (thread) => [{ status: `Liked: ${thread.part(RATING).state.likes}.` }],
  },
  panels: {
    poll: threadPanel({
      render({ likedBy }: z.output<typeof poll>, button: Buttons<'like'>) {
        const blocks = likedBy ? [section(plain(`${likedBy} liked it.`))] : actions(button('like', 'Helpful'));
        return pack('Did it help?', [], blocks);
      },
      keepsButton: ({ likedBy }) => !likedBy,
      buttons: {
        like: (thread, panel, { visitor }) => ({
          may: 'edit',
          run() {
            const { state, update } = thread.part(RATING);
            state.likes++;
            update(panel, { likedBy: visitor.name });
          },
        }),
      },
    }),
  },
  commands: [{ word: 'rating', about: 'how to rate an answer', may: 'use', run: () => say('Press Helpful under it.') }],
});
