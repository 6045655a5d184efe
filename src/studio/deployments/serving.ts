import { z } from 'zod';
import { deploymentTitle, sharesOf } from '../../google/deployments.js';
import { lastSegment } from '../../google/names.js';
import { DRAFT, type Deployment } from '../../google/studio.js';

/** A deployment whose callers hear the draft. In a traffic split, only `percent` of them do. */
export const liveSchema = z.object({ name: z.string(), percent: z.number().optional() });
export type Live = z.output<typeof liveSchema>;

/** The ids of all versions that a deployment names. */
export function versionsOf(deployment: Deployment): string[] {
  return [lastSegment(deployment.appVersion), ...sharesOf(deployment).map(({ version }) => version)].filter(Boolean);
}

export function whoHearsTheDraft(deployments: Deployment[]): Live[] {
  return deployments.flatMap((deployment): Live[] => {
    const [name, shares] = [deploymentTitle(deployment), sharesOf(deployment)];
    if (shares.length === 0) return lastSegment(deployment.appVersion) === DRAFT ? [{ name }] : [];
    const percent = shares.reduce((sum, share) => sum + (share.version === DRAFT ? share.percent : 0), 0);
    return percent > 0 ? [{ name, percent }] : [];
  });
}
