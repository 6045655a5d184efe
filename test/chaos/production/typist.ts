import { setTimeout as sleep } from 'node:timers/promises';
import type { Ack, SeenMessage } from '../../../src/sandbox/slack/index.js';
import { answersTo } from '../answers.js';
import { offers } from '../reading.js';
import type { Stage } from '../stage.js';
import { TEAM_CHANNEL, type Command } from './team.js';

/** How long after a pause the process may take to handle what it was sent meanwhile. */
const CATCH_UP_MS = 1_000;
const STATUS_GAP_MS = 1_000;
const RETYPE_GAP_MS = 4_000;

/** One editor with one command: they type it, and see what comes of it. */
export class Typist {
  #readTo: string;
  readonly #postsBefore: number;

  constructor(
    private readonly stage: Stage,
    readonly command: Command,
  ) {
    this.#readTo = this.#answers().at(-1)?.ts ?? '';
    this.#postsBefore = stage.slack.history(command.channel).length;
  }

  get wantsFreeze(): boolean {
    return this.command.verb === 'freeze';
  }

  /** The bot has said that it was down for too long to go on with the lock, and that the command must be typed again. */
  get isLiftGivenUp(): boolean {
    const { slack } = this.stage;
    const news = slack.history(this.command.channel).slice(this.#postsBefore);
    return !this.wantsFreeze && news.some(({ text }) => /unfreeze once more[^]*held up for over/.test(text));
  }

  type(): Promise<void> {
    const { verb, channel } = this.command;
    const line = `/arc ${verb}${channel === TEAM_CHANNEL ? '' : ' prod'}`;
    return this.#deliver(line, () => this.stage.slack.command(line, this.command));
  }

  /** Waits until `/arc status` shows the app as the command asked, and `isLockRight`. Says what is wrong if it does not. */
  async confirm(isLockRight: () => boolean): Promise<string | undefined> {
    const { slack, production } = this.stage;
    const { user } = this.command;
    const statuses = () => answersTo(slack, user).filter(({ fallback }) => fallback === 'Your running turns');
    const before = statuses().length;
    const isFrozen = () => statuses().slice(before).at(-1)?.text.includes('🧊');
    let askedAt = 0;
    const isRight = await this.stage.eventually(async () => {
      if (this.#unread().some(({ text }) => /held up for over|nothing was done/.test(text))) await this.type();
      if (isLockRight() && isFrozen() === this.wantsFreeze) return true;
      if (Date.now() - askedAt < (isLockRight() ? 1 : 5) * STATUS_GAP_MS) return false;
      askedAt = Date.now();
      void slack.command('/arc status', { user, channel: TEAM_CHANNEL });
      return false;
    });
    if (isRight) return undefined;
    const state = isFrozen() === undefined ? 'of unknown state' : isFrozen() ? 'frozen' : 'not frozen';
    return `${state} and ${production.app.locked ? 'locked' : 'not locked'}`;
  }

  /** Types it again until the lock is as wanted, and lifts the lock where the bot offers that. */
  async repeat(): Promise<void> {
    const { slack, production, work } = this.stage;
    let typedAt = 0;
    this.#unread();
    work.add('production: commands typed again');
    await this.stage.eventually(async () => {
      if (typedAt && production.app.locked === this.wantsFreeze) return true;
      const offer = this.#unread().findLast((each) => offers(each, 'Lift the lock'));
      if (offer) await this.#deliver('Lift the lock', () => slack.click(offer, 'Lift the lock'));
      else if (Date.now() - typedAt < RETYPE_GAP_MS) return false;
      else await this.type();
      typedAt = Date.now();
      return false;
    });
  }

  /**
   * Slack tries once, so the editor tries until it is acknowledged. A command bears no time, and a slow or paused process may
   * still take one that Slack has given up. So they let that happen first, or it could overtake a later command.
   */
  async #deliver(what: string, send: () => Promise<Ack>): Promise<void> {
    const { stage } = this;
    const { user, channel } = this.command;
    await stage.eventually(async () => {
      const sentAt = new Date().toISOString();
      const { ok, tookMs } = await send();
      stage.diary.push(`${sentAt} ${user} in ${channel}: ${what}${ok ? '' : ', not acknowledged'}`);
      if (ok) return true;
      await sleep(Math.max(400, tookMs / 2));
      await stage.eventually(() => Date.now() - (stage.holdUps.at(-1)?.to ?? 0) > CATCH_UP_MS);
      return false;
    });
  }

  #answers(): SeenMessage[] {
    const { user, channel } = this.command;
    return answersTo(this.stage.slack, user).filter((each) => each.channel === channel && !each.threadTs);
  }

  #unread(): SeenMessage[] {
    const unread = this.#answers().filter(({ ts }) => ts > this.#readTo);
    this.#readTo = unread.at(-1)?.ts ?? this.#readTo;
    return unread;
  }
}
