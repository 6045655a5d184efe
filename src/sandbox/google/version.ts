import { blank, withFields, type Resource } from './resource.js';

export interface Version {
  name: string;
  displayName?: string;
  description?: string;
  creator: string;
  createTime: string;
  /** When its labels were last changed, and how often. */
  updateTime?: string;
  revision?: number;
  resources: ReadonlyMap<string, Resource>;
  /** How long the app's history was when it was saved. */
  position: number;
}

export type Labels = Pick<Version, 'displayName' | 'description'>;

/** The version's resources, but with the metadata that the app has now. */
export function withMetadataOf({ name, metadata }: Resource, { resources }: Version): Map<string, Resource> {
  return new Map(resources).set('app', withFields(resources.get('app') ?? blank(name, 'app'), { metadata }));
}
