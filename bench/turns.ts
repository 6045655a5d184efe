import { setTimeout as sleep } from 'node:timers/promises';
import type { MessageRef } from '../src/sandbox/slack/index.js';
import { TIMING } from '../src/process/timing.js';
import { endsReply } from '../test/reply-end.js';
import type { Rig, Where } from './rig.js';

const PATIENCE_MS = 120_000;

/** Runs turns one after another, each until the bot's finished reply shows. */
export class Turns {
  readonly #waiting = new Map<string, { askedTs: string; finish(): void }>();

  constructor(private readonly rig: Rig) {
    rig.slack.events.on('change', ({ kind, channel = '', ts = '', threadTs = '' }) => {
      const waiter = kind === 'message' ? this.#waiting.get(threadTs) : undefined;
      if (!waiter || ts < waiter.askedTs) return;
      const message = rig.slack.message({ channel, ts });
      if (message && endsReply(message)) waiter.finish();
    });
  }

  /** Resolves to the thread. */
  run(index: number, where: Where, thread?: MessageRef): Promise<MessageRef> {
    const asked = this.rig.ask(index, where, thread);
    const root = thread ?? asked;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`Question ${index} got no answer`)), PATIENCE_MS);
      const finish = (): void => {
        clearTimeout(timer);
        this.#waiting.delete(root.ts);
        resolve(root);
      };
      this.#waiting.set(root.ts, { askedTs: asked.ts, finish });
    });
  }

  /** A turn's last work is a late look at the app's changelog. */
  settle(): Promise<void> {
    return sleep(TIMING.lateLookMs + 2_000);
  }

  async cpuMsOf(work: () => Promise<unknown>): Promise<number> {
    const before = await this.rig.usage();
    await work();
    return (await this.rig.usage()).cpuMs - before.cpuMs;
  }
}
