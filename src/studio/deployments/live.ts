import { z } from 'zod';
import { optional, type App } from '../app.js';
import { isPreview } from './exposed.js';
import { lastSeen, readDeployments } from './seen.js';
import { liveSchema, whoHearsTheDraft } from './serving.js';

/** The deployments that serve the draft, or that they could not be read. */
export const audienceSchema = z.union([z.array(liveSchema), z.literal('unknown')]);
export type Audience = z.output<typeof audienceSchema>;

const MOST_NAMED = 5;

/** No real caller reaches a preview. Nothing waits long for this, and a failure is an answer too. */
export async function readAudience(app: App): Promise<Audience> {
  const rules = app.policy.app(app.name);
  const all = await optional(app, 'the deployments', readDeployments(app));
  return all ? whoHearsTheDraft(all.filter(({ name }) => !isPreview(rules, name))) : 'unknown';
}

/** `consequence` ends the sentence "Phone line serves the draft, so …". Undefined where no deployment does. */
export function liveSentence(audience: Audience | undefined, consequence: string): string | undefined {
  if (audience === 'unknown')
    return 'The deployments could not be read, so it is not known whether callers hear the draft.';
  if (!audience?.length) return undefined;
  const names = audience
    .slice(0, MOST_NAMED)
    .map(({ name, percent }) => `“${name}”${percent ? ` (${percent}% of its calls)` : ''}`);
  if (audience.length > MOST_NAMED) names.push(`${audience.length - MOST_NAMED} more`);
  const verb = audience.length > 1 ? 'serve' : 'serves';
  return `⚡ Live: ${new Intl.ListFormat('en-GB').format(names)} ${verb} the draft, so ${consequence}.`;
}

/** Whether there is anything to release to. If that is not known, the button will say. */
export async function mayRelease(app: App): Promise<boolean> {
  return (await lastSeen(app))?.deployments.length !== 0;
}
