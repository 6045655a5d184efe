import { deploymentTitle } from '../../google/deployments.js';
import { GoogleError, hasStatus } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import { optional, type App } from '../../studio/app.js';
import { badCallsRead } from '../../studio/calls/memory.js';
import { logsCalls, sampleCalls, type Sample } from '../../studio/calls/sample.js';
import type { CallFacts } from '../../studio/calls/signs.js';
import type { Period } from '../../studio/calls/spread.js';
import { labelsOf } from '../../studio/versions/labels.js';
import { findingsOf } from './findings.js';
import { PERIODS, type List, type Query } from './spec.js';

/** A third of a minute's budget, as Google sets it. */
const MOST_READ = 200;
/** Each name costs a read. Further versions go by their ids. */
const MOST_VERSIONS_NAMED = 12;

function periodOf(query: Query, now: number): Period {
  if (query.kind === 'served') return { from: query.from, to: now };
  return { from: now - (PERIODS.find(({ name }) => name === query.period)?.ms ?? 0), to: now };
}

/** Google does not always name the permission, and the advice needs one to name a role. */
function withPermission(error: unknown): unknown {
  if (!(error instanceof GoogleError) || !hasStatus(error, 'PERMISSION_DENIED')) return error;
  return new GoogleError(error.outcome, { permission: 'ces.conversations.list', ...error.fault });
}

/** One list of calls while it is read. It can be shown at any moment. */
export class Reading {
  #sample?: Sample;
  #earlier: CallFacts[] = [];
  #logsNothing = false;
  #isDone = false;
  #deployments: List['deployments'] = [];
  readonly #versions: List['versions'] = [];
  readonly #namings = new Map<string, Promise<unknown>>();

  constructor(
    private readonly app: App,
    private readonly query: Query,
  ) {}

  async run(signal: AbortSignal): Promise<void> {
    const { app, query } = this;
    const surroundings = this.#readSurroundings();
    // Google's clock is unknown until its first answer.
    if (!app.google.clock.isMeasured) await surroundings;
    const period = periodOf(query, app.google.clock.now());
    if (query.kind === 'served') {
      this.#name(query.version);
      this.#earlier = await badCallsRead(app, query, period);
    }
    const onProgress = (sample: Sample): void => {
      this.#sample = sample;
      for (const { version } of sample.calls) if (version) this.#name(version);
    };
    const search = query.kind === 'recent' ? query.search : undefined;
    const sample = await sampleCalls(app, { ...period, most: MOST_READ, search, onProgress, signal }).catch(
      (error: unknown) => Promise.reject(withPermission(error)),
    );
    this.#sample = sample;
    await Promise.all([surroundings, ...this.#namings.values()]);
    this.#isDone = true;
  }

  soFar(): List {
    const { app, query } = this;
    return {
      type: 'bad-calls',
      id: app.lane.newPanelId(),
      app: app.lane.labelOf(app.name, app.principal),
      query,
      // Without a sample, Google has not yet let this person list the calls.
      findings: this.#sample && findingsOf(query, this.#sample, this.#earlier),
      isReading: !this.#isDone,
      logsNothing: this.#logsNothing,
      deployments: this.#deployments,
      versions: [...this.#versions],
      page: 0,
    };
  }

  async #readSurroundings(): Promise<void> {
    const { app } = this;
    const [logs, deployments = []] = await Promise.all([
      logsCalls(app),
      optional(app, 'the deployments', app.changes.deployments(app.name)),
      optional(app, 'the app’s name', app.lane.google(app.principal).appNames.load(app.name)),
    ]);
    this.#logsNothing = logs === false;
    this.#deployments = deployments.map((each) => [lastSegment(each.name), deploymentTitle(each)]);
  }

  #name(version: string): void {
    if (this.#namings.has(version) || this.#namings.size >= MOST_VERSIONS_NAMED) return;
    const naming = labelsOf(this.app, [version]).then((labels) => this.#versions.push(...labels));
    this.#namings.set(version, naming);
  }
}
