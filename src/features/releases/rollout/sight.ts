import { servedBy } from '../../../google/deployments.js';
import type { Deployment } from '../../../google/studio.js';
import type { App } from '../../../studio/app.js';
import { labelsOf } from '../../../studio/versions/labels.js';
import type { Sight } from '../rollout-spec.js';

/** What a deployment serves, with the names of the versions that are not among `known`. */
export async function sightOf(app: App, deployment: Deployment | undefined, known: string[]): Promise<Sight> {
  const serves = deployment ? servedBy(deployment) : [];
  const unknown = serves.map(({ version }) => version).filter((id) => !known.includes(id));
  const at = Date.parse(deployment?.updateTime ?? '') || app.google.clock.now();
  return { serves, labels: Object.fromEntries(await labelsOf(app, unknown)), at };
}
