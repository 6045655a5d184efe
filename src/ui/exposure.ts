import { z } from 'zod';
import { oneLine } from './blocks.js';

/** The production deployments whose callers hear the draft, or that the bot has never been able to read them. */
export const exposureSchema = z.union([z.array(z.object({ id: z.string(), name: z.string() })), z.literal('unknown')]);
export type Exposure = z.output<typeof exposureSchema>;

const MOST_NAMED = 5;

export function exposedSentence(exposure: Exposure): string {
  if (exposure === 'unknown')
    return 'This was not sent: the bot cannot read this production app’s deployments, so it cannot tell whether an edit would reach callers at once. Try again; if it goes on, check that the Google account holds ces.deployments.list.';
  const list = (parts: string[]): string => new Intl.ListFormat('en-GB').format(parts);
  const named = exposure.slice(0, MOST_NAMED);
  const names = list(named.map(({ name }) => `“${oneLine(name, 80)}”`));
  const [verb, it] = exposure.length > 1 ? ['serve', 'each'] : ['serves', 'it'];
  return `This was not sent: ${names} ${verb} the draft of this production app, so any edit would reach callers with no second person. /arc release pins ${it} to a version. If no real caller reaches ${it}, whoever runs the bot can list ${list(named.map(({ id }) => id))} under previews in arc.yml.`;
}
