import type { AppRules } from '../../access/rules.js';
import { servedBy } from '../../google/deployments.js';
import { lastSegment } from '../../google/names.js';
import { DRAFT, type Deployment } from '../../google/studio.js';

/** No real caller reaches it. `deployment` is its id, its path or its full name. */
export function isPreview({ previews = [] }: Pick<AppRules, 'previews'>, deployment: string): boolean {
  return previews.includes(lastSegment(deployment));
}

/** The deployments through which every edit of a production app reaches real callers, with no second person. */
export function exposedBy(deployments: Deployment[], rules: Pick<AppRules, 'production' | 'previews'>): Deployment[] {
  if (!rules.production) return [];
  return deployments.filter(
    (deployment) =>
      !isPreview(rules, deployment.name) &&
      servedBy(deployment).some(({ version, percent }) => version === DRAFT && percent !== 0),
  );
}
