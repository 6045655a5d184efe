import { z } from 'zod';
import { homeEntry } from '../../conversation/home-entry.js';
import { originSchema } from '../../runtime/action.js';
import { defineSpec } from '../../runtime/spec.js';

/** A press of a task's button. */
const taskPress = originSchema.extend({
  kind: z.literal('task-press'),
  word: z.string(),
  app: z.string(),
  triggerId: z.string(),
});
export type TaskPress = z.output<typeof taskPress>;

export const HOME = defineSpec({
  name: 'home',
  deskEntry: z.discriminatedUnion('kind', [homeEntry, taskPress]),
  uses: ['store', 'chat', 'settings', 'mail', 'timing', 'policy', 'directory'],
});
