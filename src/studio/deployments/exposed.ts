import type { AppRules } from '../../access/rules.js';
import { servedBy } from '../../google/deployments.js';
import { lastSegment } from '../../google/names.js';
import { DRAFT, type Deployment } from '../../google/studio.js';

/** The deployments through which every edit of a production app reaches real callers, with no second person. */
export function exposedBy(deployments: Deployment[], rules: Pick<AppRules, 'production' | 'previews'>): Deployment[] {
  if (!rules.production) return [];
  return deployments.filter(
    (deployment) =>
      !rules.previews?.includes(lastSegment(deployment.name)) &&
      servedBy(deployment).some(({ version, percent }) => version === DRAFT && percent !== 0),
  );
}
