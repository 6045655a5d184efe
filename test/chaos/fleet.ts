import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { APPROVALS } from './copies.js';
import { CONSOLE_EDITOR, PRODUCTION_RULES } from './production/team.js';
import { Replica } from './replica.js';
import { personalSettings } from './sign-ins.js';
import type { Stage } from './stage.js';

const MOST_FAILED_STARTS = 5;
const ARC_YML = stringify({
  apps: { shared: { app: DEFAULT_APP, approvals: APPROVALS }, prod: PRODUCTION_RULES },
  // Without this, the shared identity matches no console edit to a person, and every release takes two editors.
  accounts: { [CONSOLE_EDITOR]: 'dora@example.com' },
});

/** The bot's processes, and the load balancer in front of them. */
export class Fleet {
  readonly replicas: Replica[];
  mode: 'socket' | 'http' = 'socket';

  constructor(
    private readonly stage: Stage,
    { folder, redisUrl }: { folder: string; redisUrl?: string },
  ) {
    const { slack, google, plan } = stage;
    const env = () => ({
      SLACK_BOT_TOKEN: slack.botToken,
      ...(this.mode === 'socket' ? { SLACK_APP_TOKEN: slack.appToken } : { SLACK_SIGNING_SECRET: slack.signingSecret }),
      SLACK_API_URL: slack.apiUrl,
      SLACK_RATE_FACTOR: String(plan.rateFactor),
      ARC_READS_PER_MINUTE: String(600 * plan.rateFactor),
      CHAOS_SPEED: String(plan.speed),
      GOOGLE_ACCESS_TOKEN: google.token,
      ARC_API_URL: google.url,
      ARC_STORAGE_URL: google.url,
      ARC_APP: DEFAULT_APP,
      ARC_APPS: [...google.apps.keys()].join(),
      ARC_EDITORS: '*',
      ARC_USERS: '*',
      REDIS_URL: redisUrl,
      PORT: '0',
      // The shared token stays set, so that any use of it would work, and be found.
      ...(plan.personal && personalSettings(stage)),
    });
    this.replicas = Array.from({ length: redisUrl ? 3 : 1 }, (_, index) => {
      const cwd = join(folder, `replica-${index}`);
      mkdirSync(cwd);
      writeFileSync(join(cwd, 'arc.yml'), ARC_YML);
      return new Replica({ cli: plan.cli, cwd, env, logFile: `${cwd}.log` });
    });
    stage.isBotDown = () => this.replicas.every(({ port, isPaused }) => !port || isPaused);
  }

  async start(replicas = this.replicas): Promise<void> {
    await Promise.all(replicas.map((replica) => this.#supervise(replica)));
    this.#route();
  }

  /** Resolves to how long each exit took. */
  end(signal: 'SIGKILL' | 'SIGTERM', replicas = this.replicas): Promise<number[]> {
    const ended = Promise.all(replicas.map((replica) => replica.end(signal)));
    this.#route();
    return ended;
  }

  /** A fault in its first calls to Slack ends a start, and a supervisor then tries again. */
  async #supervise(replica: Replica): Promise<void> {
    for (let failures = 0, triedAt = Date.now(); !(await replica.start()); triedAt = Date.now()) {
      if (!this.stage.wasOutSince(triedAt) && ++failures === MOST_FAILED_STARTS)
        throw new Error(`The bot does not start. See ${replica.logFile}`);
      await sleep(1_000);
    }
  }

  /** With no process up, Slack keeps the old address and its deliveries fail. */
  #route(): void {
    const requestUrls = this.replicas.flatMap(({ port }) => (port ? `http://127.0.0.1:${port}/slack/events` : []));
    if (this.mode === 'http' && requestUrls.length > 0) this.stage.slack.configure({ requestUrls });
  }
}
