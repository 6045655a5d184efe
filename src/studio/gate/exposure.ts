import type { AppRules } from '../../access/rules.js';
import { deploymentTitle } from '../../google/deployments.js';
import { needsSignIn } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import { within } from '../../process/wait.js';
import type { Exposure } from '../../ui/exposure.js';
import type { App } from '../app.js';
import { exposedBy } from '../deployments/exposed.js';
import { lastSeen, readDeployments } from '../deployments/seen.js';

// A production deployment that serves the draft makes every edit live, with no second person.

/** By the deployments' last known state. Undefined if no real caller hears the draft. */
export async function exposureOf(app: App, rules: AppRules): Promise<Exposure | undefined> {
  const seen = await lastSeen(app);
  if (!seen) return 'unknown';
  const exposed = exposedBy(seen.deployments, rules);
  if (exposed.length === 0) return undefined;
  return exposed.map((each) => ({ id: lastSegment(each.name), name: deploymentTitle(each) }));
}

/** Brings the last known state up to date, if Google answers in time. With none known it waits longer. */
export async function lookAtDeployments(app: App): Promise<void> {
  const { lane, timing } = app;
  const isKnown = !!(await lastSeen(app));
  const reading = readDeployments(app).catch((error: unknown) => {
    if (needsSignIn(error) && !isKnown) throw error;
    lane.log.warn({ err: error }, 'the deployments could not be read');
  });
  await within(isKnown ? timing.optionalReadMs : timing.lockCallMs, reading);
}
