import { z } from 'zod';
import { defineSpec } from '../../runtime/spec.js';

const callRef = z.object({ app: z.string(), id: z.string() });
export type CallRef = z.output<typeof callRef>;

export const CALLS = defineSpec({
  name: 'calls',
  uses: ['settings', 'policy'],
  /** References of turns, and ids of calls. Nothing of a call itself is stored. */
  state: z.object({
    /** What the latest request that named a call came to. */
    latest: z
      .object({
        reference: z.string(),
        given: z.array(callRef),
        /** Set if a Retry could bring more. Holds the calls that only earlier messages named. */
        again: z.array(z.string()).optional(),
      })
      .optional(),
    /** The calls that Arc had last, until somebody asks for a regression test. */
    untested: z.array(callRef).optional(),
    /** The turn whose reply says that a link chose the thread's app. */
    appNamedIn: z.string().optional(),
  }),
});
