import { z } from 'zod';
import type { Ces } from './ces.js';
import { count, json, list, maybe, maybeText, text } from './json.js';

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
  state: text,
  createTime: text,
  progress: maybe(tally.extend({ totalCount: count, completedCount: count, cancelledCount: count })),
  errorInfo: maybe(z.object({ errorMessage: maybeText, userFacingErrorMessage: maybeText })),
  evaluationDataset: maybeText,
  evaluations: list(z.string()),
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
  createTime: text,
  sequenceNumber: count,
});

const named = z.object({ displayName: maybeText, locked: z.boolean().catch(false) });
const version = z.object({ name: z.string(), creator: maybeText });
const runPage = z.object({ evaluationRuns: list(evaluationRun), nextPageToken: maybeText });
const changelogPage = z.object({ changelogs: list(changelog), nextPageToken: maybeText });

export type Operation = z.output<typeof operation>;
export type EvaluationRun = z.output<typeof evaluationRun>;
export type Changelog = z.output<typeof changelog>;
export type ChangelogPage = z.output<typeof changelogPage>;

/** The parts of CX Agent Studio around Arc: apps, operations, evaluations, changelogs and versions. */
export class Studio {
  constructor(private readonly ces: Ces) {}

  /** An app or an evaluation. */
  async describe(name: string, signal?: AbortSignal): Promise<z.output<typeof named>> {
    return named.parse(await this.ces.call('GET', name, { signal }));
  }

  async operation(name: string, signal?: AbortSignal): Promise<Operation> {
    return operation.parse(await this.ces.call('GET', name, { signal }));
  }

  async evaluationRun(name: string, signal?: AbortSignal): Promise<EvaluationRun> {
    return evaluationRun.parse(await this.ces.call('GET', name, { signal }));
  }

  /** Newest first. */
  async *evaluationRuns(app: string, signal?: AbortSignal): AsyncGenerator<EvaluationRun> {
    let pageToken: string | undefined;
    do {
      const query = { pageSize: 50, orderBy: 'create_time desc', pageToken };
      const page = runPage.parse(await this.ces.call('GET', `${app}/evaluationRuns`, { query, signal }));
      yield* page.evaluationRuns;
      pageToken = page.nextPageToken;
    } while (pageToken);
  }

  /** Newest first. Pages are small because each entry holds its resource twice. */
  async changelogs(app: string, pageToken?: string, signal?: AbortSignal): Promise<ChangelogPage> {
    const query = { pageSize: 20, orderBy: 'create_time desc', pageToken };
    return changelogPage.parse(await this.ces.call('GET', `${app}/changelogs`, { query, signal }));
  }

  async saveVersion(app: string, signal?: AbortSignal): Promise<z.output<typeof version>> {
    const body = {
      displayName: `arc-slack ${new Date().toISOString()}`,
      description: 'Saved before a request from Slack, so that its changes can be undone.',
    };
    return version.parse(await this.ces.call('POST', `${app}/versions`, { body, signal }));
  }

  async restore(
    app: string,
    versionId: string,
    signal: AbortSignal,
    beforeSend: () => Promise<void>,
  ): Promise<Operation> {
    const path = `${app}/versions/${encodeURIComponent(versionId)}:restore`;
    return operation.parse(await this.ces.call('POST', path, { body: {}, signal, beforeSend }));
  }
}
