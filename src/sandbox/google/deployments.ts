import type { App } from './app.js';
import type { Json } from './wire.js';

/** A version's name, `'draft'`, or percentages by version name. */
export type Serves = string | Record<string, number>;

export const draftOf = (app: App): string => `${app.name}/versions/-`;

/** The fields that make a deployment serve something. A new one is named after its id: `phone-line` is "Phone line". */
export function deploymentFields(app: App, id: string, serves: Serves): Json {
  const created = !app.get(`deployments/${id}`) && {
    displayName: id.charAt(0).toUpperCase() + id.slice(1).replaceAll('-', ' '),
    channelProfile: { channelType: 'API' },
  };
  if (typeof serves === 'string') {
    const endsSplit = !!app.get(`deployments/${id}`)?.experimentConfig && { experimentConfig: undefined };
    return { ...created, ...endsSplit, appVersion: serves === 'draft' ? draftOf(app) : serves };
  }
  const trafficAllocations = Object.entries(serves).map(([version, trafficPercentage]) => ({
    appVersion: version === 'draft' ? draftOf(app) : version,
    trafficPercentage,
  }));
  return { ...created, experimentConfig: { versionRelease: { state: 'RUNNING', trafficAllocations } } };
}

/** Whether a deployment names the version, as its own or in a split. */
export function isDeployed(app: App, version: string): boolean {
  return app.list('deployments').some((deployment) => JSON.stringify(deployment).includes(JSON.stringify(version)));
}
