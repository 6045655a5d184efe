import { z } from 'zod';
import type { Json } from './wire.js';

export interface Share {
  /** A version's full name, or `'draft'`. */
  version: string;
  percent: number;
}

const allocation = z.object({ appVersion: z.string(), trafficPercentage: z.number().default(0) });
const split = z.object({ versionRelease: z.object({ trafficAllocations: z.array(allocation).min(1) }) });

const share = (name: string, percent: number): Share => ({ version: name.endsWith('/-') ? 'draft' : name, percent });

/** What a deployment's callers get. A split outranks `appVersion`. */
export function servedBy(deployment: Json | undefined): Share[] {
  const shares = split.safeParse(deployment?.experimentConfig).data?.versionRelease.trafficAllocations;
  if (shares) return shares.map(({ appVersion, trafficPercentage }) => share(appVersion, trafficPercentage));
  return typeof deployment?.appVersion === 'string' ? [share(deployment.appVersion, 100)] : [];
}
