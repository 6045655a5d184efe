import { z } from 'zod';
import { defineSpec } from '../../runtime/spec.js';

export const CALLS = defineSpec({
  name: 'calls',
  uses: ['settings', 'policy'],
  /** References of turns. Nothing of a call itself is stored. */
  state: z.object({
    /** The latest that brought a call. */
    givenIn: z.string().optional(),
    /** The one whose reply says that a link chose the thread's app. */
    appNamedIn: z.string().optional(),
  }),
});
