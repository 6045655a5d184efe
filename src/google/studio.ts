import { z } from 'zod';
import type { Ces } from './ces.js';
import { count, json, list, maybe, maybeText, text } from './json.js';
import type { VersionLabels } from './own-versions.js';
import type { Housekeeping, Permit } from './permit.js';

const operation = z.object({
  name: text,
  done: z.boolean().catch(false),
  error: maybe(z.object({ code: count, message: text })),
  metadata: json,
  response: json,
});

const tally = z.object({ passedCount: count, failedCount: count, errorCount: count });

const evaluationRun = z.object({
  name: text,
  displayName: maybeText,
  state: text,
  createTime: text,
  scheduledEvaluationRun: maybeText,
  /** Absent if it tested the draft. */
  appVersion: maybeText,
  appVersionDisplayName: maybeText,
  progress: maybe(tally.extend({ totalCount: count, completedCount: count, cancelledCount: count })),
  errorInfo: maybe(z.object({ errorMessage: maybeText, userFacingErrorMessage: maybeText })),
  evaluationDataset: maybeText,
  evaluations: list(z.string()),
  evaluationResults: list(z.string()),
  evaluationRunSummaries: z.record(z.string(), tally).catch({}),
});

const changelog = z.object({
  author: text,
  displayName: text,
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

/** Also the shape of the resources in a deployment's changelog entry. */
export const deployment = z.object({
  name: text,
  displayName: text,
  appVersion: text,
  etag: maybeText,
  experimentConfig: maybe(z.object({ versionRelease: maybe(z.object({ trafficAllocations: list(allocation) })) })),
});

// These two lists decide what may be deleted, so an item that cannot be read fails the whole page.
const versionPage = z.object({ appVersions: z.array(versionSummary).default([]), nextPageToken: maybeText });
const deploymentPage = z.object({ deployments: z.array(deployment).default([]), nextPageToken: maybeText });
const runPage = z.object({ evaluationRuns: list(evaluationRun), nextPageToken: maybeText });
const changelogPage = z.object({ changelogs: list(changelog), nextPageToken: maybeText });

export type Operation = z.output<typeof operation>;
export type EvaluationRun = z.output<typeof evaluationRun>;
export type Changelog = z.output<typeof changelog>;
export type ChangelogPage = z.output<typeof changelogPage>;
export type VersionSummary = z.output<typeof versionSummary>;
export type Version = z.output<typeof version>;
export type Deployment = z.output<typeof deployment>;

/** The id of `versions/-`. A deployment that names it serves the draft. */
export const DRAFT = '-';

const RUNS_PER_PAGE = 50;

/** Asks Google to leave the snapshots out. It may not, so pages stay small. */
const SUMMARY_FIELDS = `appVersions(${Object.keys(versionSummary.shape).join(',')}),nextPageToken`;

/** The parts of CX Agent Studio around Arc: apps, operations, evaluations, changelogs, versions and deployments. */
export class Studio {
  constructor(private readonly ces: Ces) {}

  /** An app or an evaluation. */
  async describe(name: string, signal?: AbortSignal): Promise<z.output<typeof named>> {
    return named.parse(await this.ces.get(name, { signal }));
  }

  async operation(name: string, signal?: AbortSignal): Promise<Operation> {
    return operation.parse(await this.ces.get(name, { signal }));
  }

  async evaluationRun(name: string, signal?: AbortSignal): Promise<EvaluationRun> {
    return evaluationRun.parse(await this.ces.get(name, { signal }));
  }

  /** Newest first. */
  async *evaluationRuns(app: string, signal?: AbortSignal): AsyncGenerator<EvaluationRun> {
    let pageToken: string | undefined;
    do {
      const query = { pageSize: RUNS_PER_PAGE, orderBy: 'create_time', pageToken };
      const page = runPage.parse(await this.ces.get(`${app}/evaluationRuns`, { query, signal }));
      yield* page.evaluationRuns;
      pageToken = page.nextPageToken;
    } while (pageToken);
  }

  /** A page's worth, newest first. */
  async recentRuns(app: string, signal?: AbortSignal): Promise<EvaluationRun[]> {
    const runs: EvaluationRun[] = [];
    for await (const run of this.evaluationRuns(app, signal)) if (runs.push(run) === RUNS_PER_PAGE) break;
    return runs;
  }

  /** Newest first, from `upTo` (a time) back. Pages are small because each entry holds its resource twice. */
  async changelogs(app: string, pageToken?: string, signal?: AbortSignal, upTo?: string): Promise<ChangelogPage> {
    const filter = upTo && `create_time <= "${upTo}"`;
    const query = { pageSize: 20, orderBy: 'create_time desc', filter, pageToken };
    return changelogPage.parse(await this.ces.get(`${app}/changelogs`, { query, signal }));
  }

  /** All of them, oldest first. */
  async versions(app: string, signal?: AbortSignal): Promise<VersionSummary[]> {
    const all: VersionSummary[] = [];
    let pageToken: string | undefined;
    do {
      const query = { pageSize: 25, orderBy: 'create_time', fields: SUMMARY_FIELDS, pageToken };
      const page = versionPage.parse(await this.ces.get(`${app}/versions`, { query, signal }));
      all.push(...page.appVersions);
      pageToken = page.nextPageToken;
    } while (pageToken);
    return all.toSorted((a, b) => Date.parse(a.createTime) - Date.parse(b.createTime));
  }

  /** Without its snapshot. */
  async lastVersion(app: string, signal?: AbortSignal): Promise<Version | undefined> {
    const query = { pageSize: 1, orderBy: 'create_time desc', fields: SUMMARY_FIELDS };
    const [last] = versionPage.parse(await this.ces.get(`${app}/versions`, { query, signal })).appVersions;
    return last && { ...last, snapshot: {} };
  }

  async version(app: string, id: string, signal?: AbortSignal): Promise<Version> {
    return version.parse(await this.ces.get(versionName(app, id), { signal }));
  }

  /** If the app has not changed since its last version, Google may refuse, or answer with that version. */
  async saveVersion(app: string, labels: VersionLabels, permit: Housekeeping, signal?: AbortSignal): Promise<Version> {
    return version.parse(await this.ces.write('POST', `${app}/versions`, permit, { body: labels, signal }));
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

  async deployments(app: string, signal?: AbortSignal): Promise<Deployment[]> {
    const all: Deployment[] = [];
    let pageToken: string | undefined;
    do {
      const query = { pageSize: 200, pageToken };
      const page = deploymentPage.parse(await this.ces.get(`${app}/deployments`, { query, signal }));
      all.push(...page.deployments);
      pageToken = page.nextPageToken;
    } while (pageToken);
    return all;
  }

  async deployment(app: string, id: string, signal?: AbortSignal): Promise<Deployment> {
    return deployment.parse(await this.ces.get(deploymentName(app, id), { signal }));
  }

  /** Has a deployment serve another version. The mask keeps its other fields, and the etag a colleague's move. */
  async moveDeployment(
    app: string,
    id: string,
    to: { versionId: string; etag?: string },
    permit: Permit,
    signal: AbortSignal,
  ): Promise<void> {
    const body = { appVersion: versionName(app, to.versionId), etag: to.etag };
    const query = { updateMask: 'appVersion' };
    await this.ces.write('PATCH', deploymentName(app, id), permit, { query, body, signal });
  }
}

function versionName(app: string, id: string): string {
  return `${app}/versions/${encodeURIComponent(id)}`;
}

function deploymentName(app: string, id: string): string {
  return `${app}/deployments/${encodeURIComponent(id)}`;
}
