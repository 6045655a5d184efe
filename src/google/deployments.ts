import { lastSegment } from './names.js';
import type { Deployment } from './studio.js';

export function deploymentTitle(deployment: Deployment): string {
  return deployment.displayName || lastSegment(deployment.name);
}

/** The shares of a traffic split, by version id. While there are any, `appVersion` does not tell what is served. */
export function sharesOf({ experimentConfig }: Deployment): { version: string; percent: number }[] {
  return (experimentConfig?.versionRelease?.trafficAllocations ?? []).map((share) => ({
    version: lastSegment(share.appVersion),
    percent: share.trafficPercentage,
  }));
}

/** What callers get: the shares of a split, or else the one version. */
export function servedBy(deployment: Deployment): { version: string; percent?: number }[] {
  const shares = sharesOf(deployment);
  return shares.length > 0 ? shares : [{ version: lastSegment(deployment.appVersion) }];
}

/** Stands for a traffic split where a version's id is expected. No id can be this. */
export const SPLIT = '%';

/** The id of the version that it serves, `DRAFT` or `SPLIT`. Empty if it does not say. */
export function stateOf(deployment: Deployment): string {
  return sharesOf(deployment).length > 0 ? SPLIT : lastSegment(deployment.appVersion);
}
