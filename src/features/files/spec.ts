import { z } from 'zod';
import { principalSchema } from '../../google/accounts.js';
import { defineSpec } from '../../runtime/spec.js';

/** A file that is still to be uploaded to the thread. */
const delivery = z.object({
  name: z.string(),
  source: z.union([
    z.object({ text: z.string() }),
    z.object({ stashed: z.string() }),
    z.object({ uri: z.string(), principal: principalSchema }),
  ]),
  /** It goes to this channel, beside a copy, and not to the thread. */
  channel: z.string().optional(),
  /** Where people can find it if the upload fails. */
  uri: z.string().optional(),
  /** Set once Slack has the bytes. */
  fileId: z.string().optional(),
  /** Slack has refused it once because the bot could not write in the thread. */
  wasPutOff: z.boolean().optional(),
});
export type Delivery = z.output<typeof delivery>;

export const FILES = defineSpec({
  name: 'files',
  uses: ['files', 'store', 'timing'],
  state: z.object({
    deliveries: z.array(delivery).default([]),
    /** Ids and addresses of the artifacts that were delivered. */
    artifacts: z.array(z.string()).default([]),
    /** When the session said that each was written, by address. */
    revisions: z.record(z.string(), z.string()).default({}),
  }),
});
