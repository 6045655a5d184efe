import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { parseConfig } from '../../src/app/config.js';
import type { Finding } from '../../src/app/doctor/finding.js';
import { rehearse } from '../../src/app/doctor/writes/index.js';
import { GoogleClock } from '../../src/google/clock.js';
import { connectGoogle } from '../../src/google/connect.js';
import { Network } from '../../src/process/network.js';
import { TIMING, type Timing } from '../../src/process/timing.js';
import {
  DEFAULT_APP,
  GoogleSandbox,
  type Call,
  type Fault,
  type GoogleSandboxOptions,
  type Turn,
} from '../../src/sandbox/google/index.js';
import { createDemoScript } from '../../src/sandbox/google/scenes.js';

export const DESCRIPTION = 'Answers the card line.\n"Ünï" 電話 ';
export const AGENT = 'agents/disputes';
export const usualArc = createDemoScript(0);

/** The waits that only end when something never comes are long, so that a busy machine changes no verdict. */
const QUICK = { retryMs: 5, doubtMs: 20, pollMs: 20, recheckMs: 20, changelogGapMs: 1, lateLookMs: 20_000 };

export const wordIn = (turn: Turn) => /arc-slack-rehearsal-\w+/.exec(JSON.stringify(turn.session.messages))![0];

/** An app with a description and no deployment, and somebody at the terminal. */
export async function stage(options: GoogleSandboxOptions = {}) {
  const google = await GoogleSandbox.start({ script: usualArc, ...options });
  const dataDir = await mkdtemp(join(tmpdir(), 'arc-slack-test-'));
  const network = new Network();
  onTestFinished(async () => {
    await Promise.all([network.close(), google.close(), rm(dataDir, { recursive: true })]);
    expect(google.errors).toEqual([]);
  });
  google.change('app', { description: DESCRIPTION });
  const { app } = google;
  const questions: string[] = [];
  let interrupt: (() => void) | undefined;

  async function run(
    given: {
      answer?: () => string | Promise<string>;
      app?: string;
      env?: Record<string, string>;
      timing?: Partial<Timing>;
    } = {},
  ) {
    const config = parseConfig({
      SLACK_BOT_TOKEN: 'xoxb-unused',
      SLACK_APP_TOKEN: 'xapp-unused',
      SLACK_API_URL: google.url,
      GOOGLE_ACCESS_TOKEN: google.token,
      ARC_API_URL: google.url,
      ARC_STORAGE_URL: google.url,
      ARC_APP: DEFAULT_APP,
      ARC_EDITORS: 'UEDITOR',
      ARC_DATA_DIR: dataDir,
      ...given.env,
    });
    const [clock, timing] = [new GoogleClock(), { ...TIMING, ...QUICK, ...given.timing }];
    const terminal = {
      ask: async (question: string) => (questions.push(question), given.answer?.() ?? 'yes'),
      say: () => {},
      onInterrupt: (listener: () => void) => ((interrupt = listener), () => (interrupt = undefined)),
    };
    const findings: Finding[] = [];
    const clients = connectGoogle(config, network, timing, undefined, { clock });
    for await (const finding of rehearse(clients, config, { app: given.app, clock, terminal, timing }))
      findings.push(finding);
    const subjects = (code: string) =>
      findings.filter((each) => each.code === `writes.${code}`).map(({ subject }) => subject!);
    return {
      findings,
      held: subjects('held'),
      broken: subjects('broken'),
      untried: subjects('untried'),
      left: subjects('left'),
      stopped: subjects('stopped'),
      text: findings.map(({ text, fix = '' }) => `${text}\n${fix}`).join('\n'),
    };
  }

  return {
    google,
    app,
    dataDir,
    questions,
    run,
    interrupt: () => interrupt!(),
    writes: () => google.calls.filter(({ method }) => !/\.(get|list)$/.test(method)),
    /** Does something as the `nth` call of a method arrives, before Google takes it. */
    at(method: Call['method'], nth: number, act: () => Fault | undefined | void) {
      let seen = 0;
      google.fault = (call) => (call.method === method && ++seen === nth ? (act() ?? undefined) : undefined);
    },
    state: () => ({
      description: app.get('app')?.description,
      locked: app.locked,
      versions: [...app.versions.values()].map(({ displayName }) => displayName),
      sessions: app.sessions.size,
    }),
  };
}

export const CLEAN = { description: DESCRIPTION, locked: false, versions: [], sessions: 0 };
