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
