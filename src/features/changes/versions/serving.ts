import { z } from 'zod';
import { lastSegment } from '../../../google/names.js';
import { DRAFT, type Deployment } from '../../../google/studio.js';

/** A deployment whose callers hear the draft. In a traffic split, only `percent` of them do. */
export const liveSchema = z.object({ name: z.string(), percent: z.number().optional() });
export type Live = z.output<typeof liveSchema>;

export function nameOf(deployment: Deployment): string {
  return deployment.displayName || lastSegment(deployment.name);
}

/** The shares of a traffic split, by version id. While there are any, `appVersion` does not tell what is served. */
export function sharesOf({ experimentConfig }: Deployment): { version: string; percent: number }[] {
  return (experimentConfig?.versionRelease?.trafficAllocations ?? []).map((share) => ({
    version: lastSegment(share.appVersion),
    percent: share.trafficPercentage,
  }));
}

/** The ids of all versions that a deployment names. */
export function versionsOf(deployment: Deployment): string[] {
  return [lastSegment(deployment.appVersion), ...sharesOf(deployment).map(({ version }) => version)].filter(Boolean);
}

export function whoHearsTheDraft(deployments: Deployment[]): Live[] {
  return deployments.flatMap((deployment): Live[] => {
    const [name, shares] = [nameOf(deployment), sharesOf(deployment)];
    if (shares.length === 0) return lastSegment(deployment.appVersion) === DRAFT ? [{ name }] : [];
    const percent = shares.reduce((sum, share) => sum + (share.version === DRAFT ? share.percent : 0), 0);
    return percent > 0 ? [{ name, percent }] : [];
  });
}
