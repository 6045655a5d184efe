import { z } from 'zod';
import { actorSchema } from '../../access/policy.js';
import { originSchema } from '../../runtime/action.js';
import { defineSpec } from '../../runtime/spec.js';
import { failureSchema } from '../../ui/failure.js';

/** Who sent the session a request, and as what. `index` is its place among the session's messages. */
const asked = z.object({
  index: z.number(),
  at: z.number(),
  by: actorSchema,
  as: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('request') }),
    z.object({ kind: z.literal('result') }),
    z.object({ kind: z.literal('answer') }),
    z.object({
      kind: z.literal('decision'),
      verdict: z.enum(['approved', 'declined', 'replied']),
      tool: z.string().optional(),
    }),
  ]),
});
export type Asked = z.output<typeof asked>;

/** Asks before a session is forgotten, and then says what became of it. */
const forgetPrompt = z.object({
  type: z.literal('forget'),
  id: z.string(),
  /** The session began outside Slack. */
  borrowed: z.boolean().optional(),
  status: z.discriminatedUnion('kind', [
    z.object({ kind: z.enum(['waiting', 'running', 'askedAgain']) }),
    /** `failure`: why the last try left the session as it was. */
    z.object({ kind: z.literal('open'), failure: z.object({ why: failureSchema, app: z.string() }).optional() }),
    z.object({ kind: z.enum(['kept', 'deleted', 'unlinked']), by: actorSchema }),
  ]),
});
export type ForgetPrompt = z.output<typeof forgetPrompt>;

/** `isOwn`: its person began it in the console, under the account that they are signed in with. */
const resume = originSchema.extend({
  kind: z.literal('resume'),
  app: z.string(),
  session: z.string(),
  isOwn: z.boolean().optional(),
});
export type ResumeEntry = z.output<typeof resume>;

export const SESSIONS = defineSpec({
  name: 'sessions',
  uses: ['google', 'store', 'chat', 'settings', 'policy', 'directory'],
  state: z.object({ log: z.array(asked).default([]) }),
  panel: forgetPrompt,
  request: z.object({ kind: z.literal('forget'), promptId: z.string() }),
  entry: resume,
});
