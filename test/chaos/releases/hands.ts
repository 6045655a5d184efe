import type { Ack, SeenMessage } from '../../../src/sandbox/slack/index.js';
import { answersTo } from '../answers.js';
import type { Random } from '../random.js';
import { whileSignedIn } from '../sign-ins.js';
import type { Stage } from '../stage.js';
import { DEPLOYMENTS, RELEASE_CHANNEL } from './record.js';

/** How long people look for an answer before they do something else. */
const GLANCE_MS = 5_000;
const DOUBLE_CLICKS = 0.3;

/** The hands and eyes of whoever looks after one deployment. They do not insist: what is refused or lost is tried another time. */
export class Hands {
  readonly name: string;

  constructor(
    readonly stage: Stage,
    readonly random: Random,
    readonly id: string,
    readonly goesOn: () => boolean,
  ) {
    this.name = DEPLOYMENTS[id];
  }

  pick<T>(items: readonly T[]): T {
    return this.random.shuffled(items)[0];
  }

  count(what: string): void {
    this.stage.work.add(`releases: ${what}`);
  }

  async see<T>(read: () => T, withinMs = GLANCE_MS): Promise<T | undefined> {
    await this.stage.eventually(() => read() || !this.goesOn(), withinMs);
    return read();
  }

  /** What the bot tells a person in private from now on. */
  listen(user: string): (wanted: RegExp) => SeenMessage | undefined {
    const { slack } = this.stage;
    const since = answersTo(slack, user).at(-1)?.ts ?? '';
    return (wanted) => answersTo(slack, user).findLast(({ ts, text }) => ts > since && wanted.test(text));
  }

  /** Resolves to whether it was acknowledged. One that was not may be carried out all the same. */
  async deliver(user: string, what: string, send: () => Promise<Ack | undefined>): Promise<boolean> {
    const { stage } = this;
    return whileSignedIn(stage, user, async () => {
      const sentAt = new Date().toISOString();
      const isTaken = !!(await send())?.ok;
      stage.diary.push(`${sentAt} ${user} for ${this.name}: ${what}${isTaken ? '' : ', not acknowledged'}`);
      return isTaken;
    });
  }

  type(user: string, line: string, channel = RELEASE_CHANNEL): Promise<boolean> {
    return this.deliver(user, line, () => this.stage.slack.command(line, { user, channel }));
  }

  /** The message may be an old state of it. `before` is called just as the press leaves. */
  press(user: string, message: SeenMessage, label: string, before?: () => void): Promise<boolean> {
    const { slack, faults } = this.stage;
    return this.deliver(user, `${label} on ${message.ts}`, async () => {
      const length = this.random.chance(DOUBLE_CLICKS) ? 2 : 1;
      if (length > 1) faults.add('double clicks');
      before?.();
      const acks = await Promise.all(Array.from({ length }, () => slack.click(message, label, user)));
      return acks.find(({ ok }) => ok);
    });
  }

  /** Says a word to the bot in a thread of its own, and resolves to that thread's `ts`. */
  async mention(user: string, word: string, onSaid?: (root: string) => void): Promise<string> {
    let root = '';
    await this.deliver(user, `@Arc ${word}`, async () => {
      const said = this.stage.slack.say({ text: `@Arc ${word}`, user, channel: RELEASE_CHANNEL });
      onSaid?.(said.ts);
      root = said.ts;
      return Promise.race([said.acked.then((acks) => acks.find(({ ok }) => ok)), this.see(() => undefined)]);
    });
    return root;
  }

  /** Answers "Which deployment?" in a thread. */
  async choose(user: string, root: string): Promise<boolean> {
    const answer = () => answersTo(this.stage.slack, user).findLast(({ threadTs }) => threadTs === root);
    const question = await this.see(answer);
    return !!question?.text.startsWith('Which deployment') && this.press(user, question, this.name);
  }
}
