import { setTimeout as sleep } from 'node:timers/promises';
import type { MessageRef, SeenMessage } from '../../src/sandbox/slack/index.js';
import { answersTo } from './answers.js';
import { APPROVALS } from './copies.js';
import { isProduction } from './production/team.js';
import type { Random } from './random.js';
import { awaitsSignIn, offers, repliesIn, trimmings, type Reply } from './reading.js';
import type { Topic } from './scripted-arc.js';
import { Tally, type Stage } from './stage.js';

const HABITS = { redeliveries: 0.1, 'double clicks': 0.4 };

/** A thread, and what its person is owed in it. */
export interface Conversation {
  name: string;
  user: string;
  root: MessageRef;
  /** The requests that the bot acknowledged, or that follow from an answer. */
  accepted: string[];
  /** Requests that were deleted or corrected while they waited. Arc must never get them. */
  withdrawn: string[];
  /** Requests that are owed no answer: their message is gone, or the bot was put out of the channel. */
  excused: string[];
  /** How often the person asked for a request to be sent again. */
  repeats: Tally;
  /** What the person waited for in vain. */
  missed: string[];
}

export interface Seat {
  user: string;
  channel: string;
  app: string;
  /** The person has a channel and an app of their own, so that a removal or a restore concerns nobody else. */
  isAlone: boolean;
}

export class GaveUp extends Error {}

/** One person's hands and eyes in one thread. */
export class Visit {
  readonly conversation: Conversation;
  readonly isInChannel: boolean;
  #said = 0;
  #hintsReadTo = '';
  #lastClick?: [SeenMessage, string, string];

  constructor(
    readonly stage: Stage,
    readonly seat: Seat,
    readonly random: Random,
    name: string,
  ) {
    this.isInChannel = !random.chance(0.4) || isProduction(seat.app);
    const root = { channel: this.isInChannel ? seat.channel : stage.slack.dm(seat.user), ts: '' };
    this.conversation = {
      name,
      user: seat.user,
      root,
      accepted: [],
      withdrawn: [],
      excused: [],
      repeats: new Tally(),
      missed: [],
    };
  }

  newTag(): string {
    return `${this.conversation.name}m${this.#said++}`;
  }

  /** Resolves once the bot has acknowledged the message. */
  async say(topic: Topic, user = this.seat.user): Promise<MessageRef & { tag: string; text: string }> {
    const { slack, faults } = this.stage;
    const { root, accepted } = this.conversation;
    const tag = this.newTag();
    this.stage.authors.set(tag, user);
    // Where several people talk, the bot hears only what mentions it.
    const mentions = this.isInChannel && (!root.ts || isProduction(this.seat.app) || this.random.chance(0.5));
    const text = `${mentions ? '@Arc ' : ''}${topic} ${tag}`;
    const said = slack.say({
      text,
      user,
      channel: root.channel,
      thread: root.ts ? root : undefined,
      messageFirst: this.random.chance(0.5),
    });
    root.ts ||= said.ts;
    if (this.random.chance(HABITS.redeliveries)) {
      faults.add('redeliveries');
      setTimeout(() => void (slack.message(said) && slack.redeliver(said)), this.random.between(0, 3_000));
    }
    if (!(await said.acked).some((ack) => ack.ok)) {
      faults.add('messages never acknowledged');
      this.stage.unacknowledged.add(tag);
      throw new GaveUp();
    }
    accepted.push(tag);
    return { channel: said.channel, ts: said.ts, tag, text };
  }

  /** Slack tries a click once and shows an error, so the person presses again until one gets through. */
  async click(message: SeenMessage, label: string, user = this.seat.user): Promise<void> {
    const press = async (): Promise<boolean> => (await this.stage.slack.click(message, label, user)).ok;
    this.#lastClick = [message, label, user];
    const isDouble = this.random.chance(HABITS['double clicks']);
    if (isDouble) this.stage.faults.add('double clicks');
    await this.expect(`the acknowledgement of ${label}`, async () => {
      return (await Promise.all(isDouble ? [press(), press()] : [press()])).includes(true) || sleep(400);
    });
  }

  /**
   * Waits for the replies to these requests, and presses Retry where that is offered. False if one failed for good.
   * `behind` is a request that they wait behind, whose failure carries their Retry too.
   */
  async answered(keys: string[], since: string, behind?: string): Promise<boolean> {
    const pressed = new Set<string>();
    for (let open = keys; ;) {
      // Each reply and each press starts the person's patience afresh.
      const next = await this.until(`a reply to ${open.join(', ')}`, since, (messages) => {
        const replies = ended(messages);
        const left = keys.filter((key) => !replies.some((reply) => answers(reply, key)));
        const failures = replies.filter(({ ending }) => ending === 'failed').map(({ last }) => last);
        const offer = failures.find((each) => wayOn(each) && !pressed.has(each.ts));
        const final = failures.filter((each) => !offers(each, 'Retry') && !trimmings(each).includes('Retried by'));
        const isOver = !offer && left.length <= final.length;
        return offer || isOver || left.length < open.length ? { left, offer, isOver } : undefined;
      });
      open = next.left;
      if (next.isOver) return open.length === 0;
      if (!next.offer) continue;
      pressed.add(next.offer.ts);
      const isAhead = behind && !ended(this.messages(since)).some((reply) => answers(reply, behind));
      await this.#retry(next.offer, isAhead ? [behind, ...open] : open);
    }
  }

  /** A failure does not say whose it is, so any unanswered request that has reached Google may now come once more. */
  async #retry(failure: SeenMessage, open: string[]): Promise<void> {
    const { outages, plan } = this.stage;
    if (offers(failure, 'Retry')) for (const key of open) this.mayRepeat(key);
    // Nobody presses Retry every second of an outage.
    if (outages > 0) await sleep(120_000 / plan.speed);
    await this.click(failure, wayOn(failure)!);
  }

  /** The person is about to ask for a request again. If it has reached Google, it may now come once more. */
  mayRepeat(key: string): void {
    const { repeats } = this.conversation;
    if (this.stage.arrivals.of(key) > repeats.of(key)) repeats.add(key);
  }

  offered(label: string, since: string): Promise<SeenMessage> {
    return this.until(`a button ${label}`, since, (messages) => messages.find((each) => offers(each, label)));
  }

  /** Waits for something among the bot's messages after `since`. */
  until<T>(what: string, since: string, find: (messages: SeenMessage[]) => T | undefined): Promise<NonNullable<T>> {
    return this.expect(what, () => find(this.messages(since)));
  }

  async expect<T>(what: string, read: () => T | Promise<T>): Promise<NonNullable<T>> {
    // One request may lose its grant several times, and each sign-in needs a process that is up.
    const { patienceMs, personal } = this.stage.plan;
    const look = async () => (await read()) || this.#readHints();
    const result = await this.stage.eventually(look, personal ? 3 * patienceMs : patienceMs);
    return result || this.giveUp(what);
  }

  /** A person who waits in vain notes it, and leaves the thread. */
  giveUp(what: string): never {
    this.conversation.missed.push(what);
    throw new GaveUp();
  }

  /** Does what the bot asks for in private: a message under an open card is confirmed, a stale click repeated. */
  async #readHints(): Promise<undefined> {
    const { slack, work } = this.stage;
    // The last click may have been a colleague's.
    const hint = [...new Set([this.seat.user, this.#lastClick?.[2] ?? this.seat.user])]
      .flatMap((user) => answersTo(slack, user))
      .toSorted((a, b) => a.ts.localeCompare(b.ts))
      .find(({ ts }) => ts > this.#hintsReadTo);
    if (!hint) return;
    this.#hintsReadTo = hint.ts;
    if (hint.threadTs !== this.conversation.root.ts && hint.channel !== APPROVALS) return;
    // The production app's people press again whatever the bot has answered.
    if (isProduction(this.seat.app) && !offers(hint, 'Send anyway')) return;
    if (offers(hint, 'Send anyway')) {
      work.add('messages sent past an open card');
      await this.click(hint, 'Send anyway', hint.onlyFor);
    } else if (hint.text.includes('held up for over') && this.#lastClick) {
      work.add('stale clicks repeated');
      await this.click(...this.#lastClick);
    } else if (hint.text.startsWith('Undo has to read the app first') && this.#lastClick?.[1] === 'Undo') {
      work.add('Undos pressed again after an outage');
      await this.stage.eventually(() => this.stage.outages === 0);
      await this.click(...this.#lastClick);
    }
  }

  messages(since = ''): SeenMessage[] {
    return this.stage.slack.replies(this.conversation.root).filter((message) => message.ts > since);
  }

  latest(): string {
    return this.messages().at(-1)?.ts ?? '';
  }
}

export function ended(messages: SeenMessage[]): Reply[] {
  return repliesIn(messages).filter((reply) => reply.ending !== 'unfinished' && !awaitsSignIn(reply));
}

function answers({ ending, pages }: Reply, key: string): boolean {
  return ending === 'answered' && !!pages[0]?.split('\n')[0].endsWith(key);
}

function wayOn(failure: SeenMessage): string | undefined {
  return ['Retry', 'Send only the rest'].find((label) => offers(failure, label));
}
