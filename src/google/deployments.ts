import { z } from 'zod';
import { count, list, looseText, maybeText, text } from './json.js';
import { lastSegment } from './names.js';
import { message } from './survey.js';

const allocation = message({ appVersion: text, trafficPercentage: count }, 'id');
const release = message({ trafficAllocations: list(allocation) }, 'state');

/** A version that callers get, by its id. It has a `percent` only in a traffic split. */
export const shareSchema = z.object({ version: z.string(), percent: z.number().optional() });
export type Share = z.output<typeof shareSchema>;

/** Also the shape of the resources in a deployment's changelog entry. */
export const deployment = message(
  {
    name: text,
    displayName: looseText,
    appVersion: text,
    etag: maybeText,
    createTime: maybeText,
    updateTime: maybeText,
    experimentConfig: message({ versionRelease: release.optional() }).optional(),
  },
  'channelProfile modality modelSettings agentRegistryDeployment instagramCredentials whatsappCredentials',
);
export type Deployment = z.output<typeof deployment>;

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
export function servedBy(deployment: Deployment): Share[] {
  const shares = sharesOf(deployment);
  return shares.length > 0 ? shares : [{ version: lastSegment(deployment.appVersion) }];
}

/** The version's share of the callers. Undefined if it has no place in what they get. */
export function percentIn(serves: Share[] | undefined, version: string | undefined): number | undefined {
  const own = serves?.filter((each) => each.version === version) ?? [];
  return own.length > 0 ? own.reduce((sum, { percent = 100 }) => sum + percent, 0) : undefined;
}

/** Google may list a split's shares in any order. */
export function areSame(a: Share[], b: Share[]): boolean {
  const text = (shares: Share[]): string =>
    shares
      .map(({ version, percent }) => `${version} ${percent}`)
      .toSorted()
      .join();
  return text(a) === text(b);
}

/** Stands for a traffic split where a version's id is expected. No id can be this. */
export const SPLIT = '%';

/** The id of the version that it serves, `DRAFT` or `SPLIT`. Empty if it does not say. */
export function stateOf(deployment: Deployment): string {
  return sharesOf(deployment).length > 0 ? SPLIT : lastSegment(deployment.appVersion);
}
