import { z } from 'zod';
import type { Ces } from './ces.js';
import { count, json, list, maybe, maybeText, text } from './json.js';
import type { VersionLabels } from './own-versions.js';
import { fieldsOf, type Listing, type Page, type Paging } from './pages.js';
import type { Housekeeping, Permit } from './permit.js';

const operation = z.object({
  name: text,
  done: z.boolean().catch(false),
  error: maybe(z.object({ code: count, message: text })),
  metadata: json,
  response: json,
});

const changelog = z.object({
  author: text,
  displayName: text,
  description: text,
  resource: text,
  resourceType: text,
  action: text,
  originalResource: z.unknown().optional(),
  newResource: z.unknown().optional(),
  dependentResources: list(json),
  createTime: text,
  sequenceNumber: count,
});

const named = z.object({ displayName: maybeText, locked: z.boolean().catch(false) });

const versionSummary = z.object({
  name: z.string(),
  displayName: text,
  description: text,
  creator: maybeText,
  createTime: text,
  etag: maybeText,
});
const version = versionSummary.extend({ snapshot: json });

const allocation = z.object({ appVersion: text, trafficPercentage: count });

/** A version that callers get, by its id. It has a `percent` only in a traffic split. */
export const shareSchema = z.object({ version: z.string(), percent: z.number().optional() });
export type Share = z.output<typeof shareSchema>;

/** Also the shape of the resources in a deployment's changelog entry. */
export const deployment = z.object({
  name: text,
  displayName: text,
  appVersion: text,
  etag: maybeText,
  createTime: maybeText,
  updateTime: maybeText,
  experimentConfig: maybe(z.object({ versionRelease: maybe(z.object({ trafficAllocations: list(allocation) })) })),
});

export type Operation = z.output<typeof operation>;
export type Changelog = z.output<typeof changelog>;
export interface ChangelogPage {
  changelogs: Changelog[];
  nextPageToken?: string;
}
export type VersionSummary = z.output<typeof versionSummary>;
export type Version = z.output<typeof version>;
export type Deployment = z.output<typeof deployment>;

/** The id of `versions/-`. A deployment that names it serves the draft. */
export const DRAFT = '-';

/** What a caller may choose about a list. Fields that are left out read as their defaults. */
type Choice<T> = Partial<Pick<Listing<T>, 'fields' | 'size'>> & { filter?: string };

/** Asks Google to leave the snapshots out. This list decides what may be deleted, so it is strict. */
function versionList(app: string, orderBy: string, size: number): Listing<VersionSummary> {
  const [path, fields] = [`${app}/versions`, fieldsOf(versionSummary)];
  return { path, key: 'appVersions', item: versionSummary, fields, size, query: { orderBy }, isStrict: true };
}

/** The parts of CX Agent Studio around Arc: apps, operations, changelogs, versions and deployments. */
export class Studio {
  constructor(readonly ces: Ces) {}

  /** An app or an evaluation. */
  async describe(name: string, signal?: AbortSignal): Promise<z.output<typeof named>> {
    return named.parse(await this.ces.get(name, { signal }));
  }

  async operation(name: string, signal?: AbortSignal): Promise<Operation> {
    return operation.parse(await this.ces.get(name, { signal }));
  }

  /** Newest first. Each entry holds its resource twice, unless `fields` leaves that out. */
  changelogPages(app: string, paging: Paging, choice: Choice<Changelog> = {}): AsyncGenerator<Page<Changelog>, void> {
    const { fields = fieldsOf(changelog), size = 20, filter } = choice;
    const [path, query] = [`${app}/changelogs`, { orderBy: 'create_time desc', filter }];
    return this.ces.lists.pages({ path, key: 'changelogs', item: changelog, fields, size, query }, paging);
  }

  /** All of them, oldest first. */
  async versions(app: string, signal?: AbortSignal): Promise<VersionSummary[]> {
    const all = await this.ces.lists.all(versionList(app, 'create_time', 200), { signal });
    return all.toSorted((a, b) => Date.parse(a.createTime) - Date.parse(b.createTime));
  }

  /** Newest first. */
  versionPages(app: string, paging: Paging, size = 200): AsyncGenerator<Page<VersionSummary>, void> {
    return this.ces.lists.pages(versionList(app, 'create_time desc', size), paging);
  }

  /** Also finds one that the list omits. */
  async versionSummary(app: string, id: string, signal?: AbortSignal): Promise<VersionSummary> {
    return versionSummary.parse(await this.ces.get(versionName(app, id), { fields: fieldsOf(versionSummary), signal }));
  }

  async version(app: string, id: string, signal?: AbortSignal): Promise<Version> {
    return version.parse(await this.ces.get(versionName(app, id), { signal }));
  }

  /** Asks Google to leave the snapshot out. An unchanged draft gets the app's last version, with that one's labels. */
  async saveVersion(app: string, labels: VersionLabels, permit: Housekeeping, signal?: AbortSignal): Promise<Version> {
    const query = { fields: fieldsOf(versionSummary).join(',') };
    return version.parse(await this.ces.write('POST', `${app}/versions`, permit, { query, body: labels, signal }));
  }

  async relabelVersion(
    app: string,
    id: string,
    labels: VersionLabels & { etag?: string },
    permit: Housekeeping,
    signal?: AbortSignal,
  ): Promise<void> {
    const query = { updateMask: 'displayName,description', fields: 'name' };
    await this.ces.write('PATCH', versionName(app, id), permit, { query, body: labels, signal });
  }

  /** With an etag, Google refuses if the version has been edited since it was read. */
  async deleteVersion(
    app: string,
    id: string,
    etag: string | undefined,
    permit: Housekeeping,
    signal?: AbortSignal,
  ): Promise<void> {
    await this.ces.write('DELETE', versionName(app, id), permit, { query: { etag }, signal });
  }

  async restore(app: string, versionId: string, permit: Permit, signal: AbortSignal): Promise<Operation> {
    const path = `${versionName(app, versionId)}:restore`;
    return operation.parse(await this.ces.write('POST', path, permit, { body: {}, signal }));
  }

  /** This list decides which versions may be deleted, so it is strict. */
  deployments(app: string, signal?: AbortSignal): Promise<Deployment[]> {
    const [path, fields] = [`${app}/deployments`, fieldsOf(deployment)];
    return this.ces.lists.all(
      { path, key: 'deployments', item: deployment, fields, size: 200, isStrict: true },
      { signal },
    );
  }

  async deployment(app: string, id: string, signal?: AbortSignal): Promise<Deployment> {
    return deployment.parse(await this.ces.get(deploymentName(app, id), { signal }));
  }

  /** Has a deployment serve another version. The mask keeps its other fields, and the etag a colleague's move. */
  async moveDeployment(
    app: string,
    id: string,
    to: { versionId: string; etag?: string; endsSplit?: boolean },
    permit: Permit,
    signal: AbortSignal,
  ): Promise<void> {
    const { versionId, etag, endsSplit } = to;
    const body = { appVersion: versionName(app, versionId), etag, experimentConfig: endsSplit ? {} : undefined };
    const query = { updateMask: endsSplit ? 'experimentConfig,appVersion' : 'appVersion' };
    await this.ces.write('PATCH', deploymentName(app, id), permit, { query, body, signal });
  }

  /** Divides a deployment's callers among versions. Its own `appVersion` stays, and does not count meanwhile. */
  async splitDeployment(
    app: string,
    id: string,
    { shares, etag }: { shares: Share[]; etag?: string },
    permit: Permit,
    signal: AbortSignal,
  ): Promise<void> {
    const trafficAllocations = shares.map(({ version, percent }) => ({
      appVersion: versionName(app, version),
      trafficPercentage: percent,
    }));
    const body = { experimentConfig: { versionRelease: { state: 'RUNNING', trafficAllocations } }, etag };
    const query = { updateMask: 'experimentConfig' };
    await this.ces.write('PATCH', deploymentName(app, id), permit, { query, body, signal });
  }
}

export function versionName(app: string, id: string): string {
  return `${app}/versions/${encodeURIComponent(id)}`;
}

function deploymentName(app: string, id: string): string {
  return `${app}/deployments/${encodeURIComponent(id)}`;
}
