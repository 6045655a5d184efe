import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { Replica } from './replica.js';
import type { Stage } from './stage.js';

/** Of Slack's limits and the bot's budget alike: a thousand turns in minutes would not fit the real ones. */
export const RATE_FACTOR = 40;

/** The bot's processes, and the load balancer in front of them. */
export class Fleet {
  readonly replicas: Replica[];
  mode: 'socket' | 'http' = 'socket';

  constructor(
    private readonly stage: Stage,
    { cli, folder, redisUrl }: { cli: string; folder: string; redisUrl?: string },
  ) {
    const { slack, google } = stage;
    const env = () => ({
      SLACK_BOT_TOKEN: slack.botToken,
      ...(this.mode === 'socket' ? { SLACK_APP_TOKEN: slack.appToken } : { SLACK_SIGNING_SECRET: slack.signingSecret }),
      SLACK_API_URL: slack.apiUrl,
      SLACK_RATE_FACTOR: String(RATE_FACTOR),
      GOOGLE_ACCESS_TOKEN: google.token,
      ARC_API_URL: google.url,
      ARC_STORAGE_URL: google.url,
      ARC_APP: DEFAULT_APP,
      ARC_APPS: [...google.apps.keys()].join(),
      ARC_EDITORS: '*',
      REDIS_URL: redisUrl,
      PORT: '0',
    });
    this.replicas = Array.from({ length: redisUrl ? 3 : 1 }, (_, index) => {
      const cwd = join(folder, `replica-${index}`);
      mkdirSync(cwd);
      return new Replica({ cli, cwd, env, logFile: `${cwd}.log` });
    });
  }

  async start(replicas = this.replicas): Promise<void> {
    await Promise.all(replicas.map((replica) => replica.start()));
    this.#route();
  }

  /** Resolves to how long each exit took. */
  end(signal: 'SIGKILL' | 'SIGTERM', replicas = this.replicas): Promise<number[]> {
    const ended = Promise.all(replicas.map((replica) => replica.end(signal)));
    this.#route();
    return ended;
  }

  /** With no process up, Slack keeps the old address and its deliveries fail. */
  #route(): void {
    const requestUrls = this.replicas.flatMap(({ port }) => (port ? `http://127.0.0.1:${port}/slack/events` : []));
    if (this.mode === 'http' && requestUrls.length > 0) this.stage.slack.configure({ requestUrls });
  }
}
