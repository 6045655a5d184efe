import { setTimeout as sleep } from 'node:timers/promises';
import type { Violation } from '../check.js';
import type { Random } from '../random.js';
import { whileSignedIn } from '../sign-ins.js';
import type { Stage } from '../stage.js';
import { LOCK_TROUBLES, LockFaults, type LockTrouble } from './lock-faults.js';
import { EDITORS, TEAM_CHANNELS, type Command } from './team.js';
import { Typist } from './typist.js';

type Verb = Command['verb'];

/** What is typed in one go, a second or so apart. Dealt like cards, so that a short run has most of them too. */
const WHILE_OPEN: Verb[][] = [['freeze'], ['freeze', 'freeze'], ['freeze', 'unfreeze']];
const WHILE_FROZEN: Verb[][] = [['unfreeze'], ['unfreeze'], ['unfreeze', 'freeze']];

const FROZEN_MS = 5_000;
/** How long the app stays open, unless a freeze is aimed at somebody's write. */
const OPEN_MS = [6_000, 12_000] as const;
/** How long a command that was overridden gets to take effect all the same. */
const OVERTAKING_MS = 2_000;

/** Editors freeze the production app and end the freeze, in turn. */
export class Freezes {
  /** The times when the app did not end up as the last command asked. */
  readonly findings: Violation[] = [];
  readonly #faults: LockFaults;
  readonly #isAimed: () => boolean;
  #latest?: Typist;

  constructor(
    private readonly stage: Stage,
    private readonly random: Random,
  ) {
    this.#faults = new LockFaults(stage, random.fork('lock'));
    this.#isAimed = random.fork('aim').dealer([true, true, false]);
  }

  /** It leaves the app open. */
  async play(goesOn: () => boolean): Promise<void> {
    const { stage, random } = this;
    const [whileOpen, whileFrozen] = [WHILE_OPEN, WHILE_FROZEN].map((deck) => random.dealer(deck));
    const trouble = random.dealer([undefined, ...LOCK_TROUBLES]);
    while (stage.plays('production') && stage.plays('freezes') && goesOn()) {
      const meetsWrite = await this.#stayOpen(goesOn);
      if (!goesOn()) break;
      // Trouble with the lock could put off the announcement until the slow read is over.
      await (meetsWrite ? this.#command(['freeze'], undefined, goesOn) : this.#command(whileOpen(), trouble(), goesOn));
      while (stage.production.mayBeFrozen)
        await (goesOn() ? this.#command(whileFrozen(), trouble(), goesOn) : this.#command(['unfreeze']));
    }
  }

  /** For when all is calm. */
  async lookAgain(): Promise<void> {
    const typist = this.#latest;
    if (typist) await whileSignedIn(this.stage, typist.command.user, () => this.#judge(typist));
  }

  /** Resolves to whether it ended because the bot is held in a read on its way to a write. */
  async #stayOpen(goesOn: () => boolean): Promise<boolean> {
    const { stage, random } = this;
    const [least, most] = OPEN_MS;
    let isHeld = false;
    const isAimed = this.#isAimed();
    if (isAimed) stage.production.beforeWrite = (reads) => this.#faults.holdRead(reads, () => (isHeld = true));
    await stage.eventually(() => isHeld || !goesOn(), least);
    // This part runs on through outages and pauses, so that commands meet those too.
    const endsAt = Date.now() + random.between(0, most - least);
    await stage.eventually(() => isHeld || !goesOn() || Date.now() > endsAt);
    stage.production.beforeWrite = () => {};
    this.#faults.holdRead();
    return isHeld;
  }

  /** Editors take turns, so that the name in an announcement tells which command it is about. */
  async #command(verbs: Verb[], trouble?: LockTrouble, goesOn = () => false): Promise<void> {
    const { stage, random } = this;
    const { production } = stage;
    const users = verbs.map((_, index) => EDITORS[(production.commands.length + index) % EDITORS.length]);
    if (verbs.length > 1) stage.work.add('production: commands that crossed');
    await whileSignedIn(stage, users[0], () =>
      whileSignedIn(stage, users.at(-1)!, async () => {
        production.mayBeFrozen = true;
        this.#faults.spoilLock(trouble);
        for (const [index, verb] of verbs.entries()) {
          const [channel] = random.shuffled(TEAM_CHANNELS);
          const isCrossed = index < verbs.length - 1;
          const command = { verb, user: users[index], channel, typedAt: Date.now(), isCrossed };
          production.commands.push(command);
          stage.work.add(`production: /arc ${verb}`);
          this.#latest = new Typist(stage, command);
          await this.#latest.type();
          if (isCrossed) await sleep(random.between(200, 1_500));
        }
        await this.#seeThrough(this.#latest!, verbs.length > 1, goesOn);
        // A lock that could not be lifted may count as somebody else's in the freeze that follows.
        this.#faults.wasRefused &&= verbs.includes('unfreeze') && production.mayBeFrozen;
      }),
    );
  }

  /** The app must get to be as the command asked, and stay so. */
  async #seeThrough(typist: Typist, hasCrossed: boolean, goesOn: () => boolean): Promise<void> {
    const { stage } = this;
    const { production } = stage;
    await this.#judge(typist);
    if (typist.wantsFreeze) await stage.eventually(() => !goesOn(), FROZEN_MS);
    else if (hasCrossed || production.app.locked) await sleep(OVERTAKING_MS);
    if (typist.wantsFreeze || hasCrossed) await this.#judge(typist);
    this.#faults.spoilLock();
    if (typist.wantsFreeze) return;
    if (production.app.locked) await typist.repeat();
    production.mayBeFrozen = false;
  }

  async #judge(typist: Typist): Promise<void> {
    const { app } = this.stage.production;
    const wrong = await typist.confirm(
      () => app.locked === typist.wantsFreeze || this.#faults.wasRefused || typist.isLiftGivenUp,
    );
    if (!wrong) return;
    const { verb, user, typedAt } = typist.command;
    const detail = `the app is ${wrong} after /arc ${verb} by ${user} at ${new Date(typedAt).toISOString()}`;
    this.findings.push({ kind: 'freezes not as last typed', detail });
    this.#faults.spoilLock();
    await typist.repeat();
  }
}
