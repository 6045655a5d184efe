import type { GoogleSandboxOptions } from '../../src/sandbox/google/index.js';
import type { Plan } from './scenario.js';

/** What is not established of Google. The two stores of one run take opposite sides on deployments. */
export function unknownsOf({ seed, store, personal }: Plan): GoogleSandboxOptions {
  const isOdd = Number(seed) % 2 === 1;
  const isOther = isOdd === (store === 'redis');
  return {
    ...(isOdd && { clockOffsetMs: 360_000, typeSpelling: 'UPPER_SNAKE' }),
    lockedDeployments: isOther ? 'refuse' : 'accept',
    logDeploymentBodies: isOther === personal,
    staleEtag: isOther === personal ? 'refuse' : 'accept',
    deploymentTimes: !isOther,
  };
}
