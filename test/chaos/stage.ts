import { setTimeout as sleep } from 'node:timers/promises';
import type { Call, Fault, GoogleSandbox, Turn, TurnRecord } from '../../src/sandbox/google/index.js';
import type { SlackSandbox } from '../../src/sandbox/slack/index.js';
import { recordAnnouncements, type Announcement } from './production/announcements.js';
import { Production, TEAM_APPROVALS, TEAM_CHANNEL } from './production/team.js';
import { Releases } from './releases/record.js';
import type { Plan, Trouble } from './scenario.js';

const LOOK_MS = 100;

/** Counts by name. */
export class Tally extends Map<string, number> {
  add(name: string): void {
    this.set(name, this.of(name) + 1);
  }

  of(name: string): number {
    return this.get(name) ?? 0;
  }
}

/** What the parts of one run share. */
export class Stage {
  /** What was injected. */
  readonly faults = new Tally();
  /** What people and Arc did. */
  readonly work = new Tally();
  /** Every arrival of a request at Google, by its tag, also those that were made to fail with a 5xx or no answer. */
  readonly arrivals = new Tally();
  /** The same for restores, by app. The production app's are judged apart. */
  readonly restores = new Tally();
  /** How many Undos people have confirmed, by app. */
  readonly confirmedRestores = new Tally();
  /** How many of those people have seen succeed. */
  readonly finishedRestores = new Tally();
  /** Who confirmed one. */
  readonly undoers = new Set<string>();
  /** Who answered each card, by its id. */
  readonly decisions = new Map<string, { user: string; atMs: number }>();
  /** Who wrote each request or reply in words, by its tag. */
  readonly authors = new Map<string, string>();
  /** The turn that raised each card, by its id. */
  readonly cards = new Map<string, TurnRecord>();
  readonly production: Production;
  readonly releases: Releases;
  readonly announcements: Announcement[];
  /** When a process was paused or Redis was away, so that a call could be held on its way out. */
  readonly holdUps: { from: number; to: number }[] = [];
  /** Where people sign in: who has a grant, and how many decisions each is in the middle of. */
  readonly signedIn = new Set<string>();
  readonly deciding = new Tally();
  /** The people who share a channel and an app. */
  readonly colleagues: string[] = [];
  /** Outages, faults of processes and editors' commands, with their times, for the evidence. */
  readonly diary: string[] = [];
  /** The turns that Arc is playing. */
  readonly running = new Set<Turn>();
  /** Requests whose sender left because the bot never acknowledged them. They may reach Arc all the same. */
  readonly unacknowledged = new Set<string>();
  /** How many outages are going on. */
  outages = 0;
  outageEndedAt = 0;
  /** No process of the bot is running: the only one is starting, or paused. */
  isBotDown = (): boolean => false;
  /** What every call to Google gets while it is out. */
  googleOutage?: Fault;
  /** A fault that is meant for this very call, and comes before those drawn by chance. */
  aimedFault?: (call: Call) => Fault | undefined;

  constructor(
    readonly plan: Plan,
    readonly slack: SlackSandbox,
    readonly google: GoogleSandbox,
  ) {
    this.production = new Production(slack, google);
    this.releases = new Releases(slack, TEAM_APPROVALS, TEAM_CHANNEL);
    this.announcements = recordAnnouncements(slack);
  }

  plays(trouble: Trouble): boolean {
    return !this.plan.without.includes(trouble);
  }

  wasOutSince(at: number): boolean {
    return this.outages > 0 || this.outageEndedAt > at;
  }

  /** The first truthy result, or undefined once the time is up. The time stands still during an outage, and while the bot is down. */
  async eventually<T>(read: () => T | Promise<T>, withinMs = this.plan.patienceMs): Promise<T | undefined> {
    for (let leftMs = withinMs; leftMs > 0;) {
      const lookedAt = Date.now();
      const result = await read();
      if (result) return result;
      await sleep(LOOK_MS);
      if (this.outages === 0 && !this.isBotDown()) leftMs -= Date.now() - lookedAt;
    }
    return undefined;
  }
}
