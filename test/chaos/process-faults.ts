import { setTimeout as sleep } from 'node:timers/promises';
import type { Call as ArcCall } from '../../src/sandbox/google/index.js';
import type { Call as SlackCall } from '../../src/sandbox/slack/index.js';
import type { RedisServer } from '../redis/server.js';
import type { Fleet } from './fleet.js';
import type { Random } from './random.js';
import type { Replica } from './replica.js';
import type { Stage } from './stage.js';

/** Longer than a replica's lease and the wait for its takeover. */
const PAUSE_MS = 9_000;
/** How long a kill waits for a move to cut short. */
const AIM_MS = 1_500;
const KILLS_AT_MOVE = 'kills as a move arrived';
const LONGEST_RECOVERY_MS = 30_000;

export interface Timings {
  ackMs: number[];
  firstWriteMs: number[];
  takeoverMs: number[];
  exitMs: number[];
}

/** What happens to the processes, one thing at a time, and how long recovery takes. */
export class ProcessFaults {
  readonly timings: Timings = { ackMs: [], firstWriteMs: [], takeoverMs: [], exitMs: [] };

  constructor(
    private readonly stage: Stage,
    private readonly fleet: Fleet,
    private readonly redis: RedisServer | undefined,
    private readonly random: Random,
  ) {
    stage.slack.events.on('ack', (ack) => {
      if (ack.ok) this.timings.ackMs.push(ack.tookMs);
      else stage.faults.add('unacknowledged deliveries');
    });
  }

  /** Plays every kind at least once, and goes on until `progress` reaches 1. Half-way it moves to HTTP mode. */
  async run(progress: () => number): Promise<void> {
    const kinds: Record<string, (replica: Replica) => Promise<unknown>> = {
      'kill -9': (replica) => this.#restart('SIGKILL', replica),
      SIGTERM: (replica) => this.#restart('SIGTERM', replica),
      pauses: (replica) => this.#holdUp(() => this.#pause(replica)),
      'Redis restarts': () => this.#holdUp(() => this.#restartRedis()),
    };
    const deck = ['kill -9', 'SIGTERM', 'pauses', this.redis ? 'Redis restarts' : 'kill -9'];
    const { replicas } = this.fleet;
    let hand: string[] = [];
    for (let played = 0; played < deck.length || progress() < 1; played++) {
      await sleep(this.random.between(...this.stage.plan.calmMs));
      if (this.fleet.mode === 'socket' && played >= deck.length / 2 && progress() >= 0.5) await this.#moveToHttp();
      if (hand.length === 0) hand = this.random.shuffled(played === 0 ? deck : [...deck, 'kill -9']);
      const kind = hand.pop()!;
      const aimsUntil = Date.now() + AIM_MS;
      if (kind === 'kill -9') await this.#aimAtMove(() => Date.now() < aimsUntil);
      this.stage.faults.add(kind);
      this.stage.diary.push(`${new Date().toISOString()} ${kind}`);
      await kinds[kind](replicas[this.random.between(0, replicas.length - 1)]);
    }
  }

  /** Kills every process as the next move arrives, unless a kill has met one already. */
  async killAtMove(goesOn: () => boolean): Promise<void> {
    const { stage, fleet } = this;
    if (stage.faults.of(KILLS_AT_MOVE) > 0 || !(await this.#aimAtMove(goesOn))) return;
    stage.diary.push(`${new Date().toISOString()} kill -9`);
    await fleet.end('SIGKILL');
    await fleet.start();
  }

  /** Moves are few and quick, so a kill by the clock would hardly ever come between one and its answer. */
  #aimAtMove(goesOn: () => boolean): Promise<boolean> {
    const { google, faults } = this.stage;
    return new Promise((resolve) => {
      const timer = setInterval(() => goesOn() || end(false), 100);
      function end(hasCome: boolean): void {
        clearInterval(timer);
        google.off('call', note);
        resolve(hasCome);
      }
      function note({ method }: ArcCall): void {
        if (method !== 'deployments.patch') return;
        faults.add(KILLS_AT_MOVE);
        end(true);
      }
      google.on('call', note);
    });
  }

  async #moveToHttp(): Promise<void> {
    this.timings.exitMs.push(...(await this.fleet.end('SIGTERM')));
    this.fleet.mode = 'http';
    await this.fleet.start();
    await sleep(2_000);
  }

  async #holdUp(fault: () => Promise<void>): Promise<void> {
    const span = { from: Date.now(), to: Infinity };
    this.stage.holdUps.push(span);
    await fault();
    span.to = Date.now();
  }

  async #restartRedis(): Promise<void> {
    await this.redis?.restart(() => sleep(this.random.between(200, 3_000)));
  }

  async #pause(replica: Replica): Promise<void> {
    replica.signal('SIGSTOP');
    await sleep(PAUSE_MS);
    replica.signal('SIGCONT');
  }

  async #restart(signal: 'SIGKILL' | 'SIGTERM', replica: Replica): Promise<void> {
    const signalledAt = Date.now();
    const exitMs = await this.fleet.end(signal, [replica]);
    if (signal === 'SIGTERM') this.timings.exitMs.push(...exitMs);
    // Lets the sandboxes notice the closed connections.
    await sleep(50);
    const recovery = this.redis ? this.#timeTakeover(signalledAt) : this.#timeFirstWrite(replica);
    await Promise.all([this.fleet.start([replica]), recovery]);
  }

  /** Until some process has asked Arc about every turn that was left without a listener. */
  async #timeTakeover(since: number): Promise<void> {
    const { google } = this.stage;
    const running = google.turns.filter((turn) => !turn.outcome).map((turn) => turn.session);
    const orphans = new Set(
      running.filter((name) => google.session(name)?.running?.activeTurn()?.status === 'DISCONNECTED'),
    );
    if (orphans.size === 0) return;
    const note = (call: ArcCall): void => void orphans.delete(call.name);
    google.on('call', note);
    await this.stage.eventually(() => orphans.size === 0, LONGEST_RECOVERY_MS);
    google.off('call', note);
    if (!this.stage.wasOutSince(since)) this.timings.takeoverMs.push(Date.now() - since);
  }

  /** Until the new process writes to a message that an earlier one began. */
  async #timeFirstWrite(replica: Replica): Promise<void> {
    const { slack } = this.stage;
    const downAt = Date.now();
    if (this.stage.running.size === 0) return;
    let wroteAt = 0;
    const note = ({ method, args, at }: SlackCall): void => {
      if (method.startsWith('chat.') && at > downAt && Number(args.ts) * 1000 < downAt) wroteAt ||= at;
    };
    slack.events.on('call', note);
    await this.stage.eventually(() => wroteAt && replica.port, LONGEST_RECOVERY_MS);
    slack.events.off('call', note);
    if (this.stage.wasOutSince(downAt)) return;
    this.timings.firstWriteMs.push(Math.max(0, (wroteAt || Date.now()) - replica.readyAt));
  }
}
