import { z } from 'zod';
import type { Ces } from './ces.js';
import { changelog, changelogFields, numberedPages, type Changelog } from './changelog.js';
import { deployment, type Deployment, type Share } from './deployments.js';
import { count, flag, json, looseMaybeText, looseText, maybeText, text, time } from './json.js';
import type { VersionLabels } from './own-versions.js';
import { fieldsOf, type Listing, type Page, type Paging } from './pages.js';
import type { Housekeeping, Permit } from './permit.js';
import { snapshot } from './resources.js';
import { message } from './survey.js';

export type { Changelog } from './changelog.js';
export { deployment, shareSchema, type Deployment, type Share } from './deployments.js';

const operation = message({
  name: text,
  done: flag,
  error: message({ code: count, message: looseText }, 'details').optional(),
  metadata: json,
  response: json,
});

const named = z.object({ displayName: looseMaybeText, locked: flag });

const summaryFields = {
  name: z.string(),
  // Without its labels a version is not taken for the bot's own, so it is neither renamed nor deleted.
  displayName: looseText,
  description: looseText,
  creator: looseMaybeText,
  createTime: time,
  etag: maybeText,
};
const versionSummary = message(summaryFields, 'updateTime snapshot');
const version = message({ ...summaryFields, snapshot }, 'updateTime');

export type Operation = z.output<typeof operation>;
export interface ChangelogPage {
  changelogs: Changelog[];
  nextPageToken?: string;
}
export type VersionSummary = z.output<typeof versionSummary>;
export type Version = z.output<typeof version>;

/** The id of `versions/-`. A deployment that names it serves the draft. */
export const DRAFT = '-';

/** What a caller may choose about a list. Fields that are left out read as their defaults. */
type Choice<T> = Partial<Pick<Listing<T>, 'fields' | 'size'>> & { filter?: string };

/** Asks Google to leave the snapshots out. */
function versionList(app: string, orderBy: string, size: number): Listing<VersionSummary> {
  const [path, fields] = [`${app}/versions`, fieldsOf(versionSummary)];
  return { path, key: 'appVersions', item: versionSummary, fields, size, query: { orderBy } };
}

/** The parts of CX Agent Studio around Arc: apps, operations, changelogs, versions and deployments. */
export class Studio {
  constructor(readonly ces: Ces) {}

  /** An app or an evaluation. */
  async describe(name: string, signal?: AbortSignal): Promise<z.output<typeof named>> {
    return this.ces.reader.read(
      name.includes('/evaluations/') ? 'evaluation' : 'app',
      named,
      await this.ces.get(name, { signal }),
    );
  }

  async operation(name: string, signal?: AbortSignal): Promise<Operation> {
    return this.ces.reader.read('operation', operation, await this.ces.get(name, { signal }));
  }

  /** Newest first. Each entry holds its resource twice, unless `fields` leaves that out. */
  changelogPages(app: string, paging: Paging, choice: Choice<Changelog> = {}): AsyncGenerator<Page<Changelog>, void> {
    const { fields = fieldsOf(changelogFields), size = 20, filter } = choice;
    const [path, query] = [`${app}/changelogs`, { orderBy: 'create_time desc', filter }];
    return numberedPages(
      this.ces.lists.pages({ path, key: 'changelogs', item: changelog, fields, size, query }, paging),
    );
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
  versionSummary(app: string, id: string, signal?: AbortSignal): Promise<VersionSummary> {
    return this.ces.part('version', versionSummary, versionName(app, id), signal);
  }

  async version(app: string, id: string, signal?: AbortSignal): Promise<Version> {
    return this.ces.reader.read('version', version, await this.ces.get(versionName(app, id), { signal }));
  }

  /** Asks Google to leave the snapshot out. An unchanged draft gets the app's last version, with that one's labels. */
  async saveVersion(app: string, labels: VersionLabels, permit: Housekeeping, signal?: AbortSignal): Promise<Version> {
    const query = { fields: fieldsOf(versionSummary).join(',') };
    const saved = await this.ces.write('POST', `${app}/versions`, permit, { query, body: labels, signal });
    return this.ces.reader.written('version', version, saved);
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
    return this.ces.reader.written(
      'operation',
      operation,
      await this.ces.write('POST', path, permit, { body: {}, signal }),
    );
  }

  deployments(app: string, signal?: AbortSignal): Promise<Deployment[]> {
    const [path, fields] = [`${app}/deployments`, fieldsOf(deployment)];
    return this.ces.lists.all({ path, key: 'deployments', item: deployment, fields, size: 200 }, { signal });
  }

  async deployment(app: string, id: string, signal?: AbortSignal): Promise<Deployment> {
    return this.ces.reader.read('deployment', deployment, await this.ces.get(deploymentName(app, id), { signal }));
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
