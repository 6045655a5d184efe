import { setTimeout as sleep } from 'node:timers/promises';
import type { MessageRef, SeenMessage } from '../../src/sandbox/slack/index.js';
import type { Random } from './random.js';
import { offers, repliesIn, trimmings } from './reading.js';
import type { Topic } from './scripted-arc.js';
import { eventually, Tally, type Stage } from './stage.js';

export const HABITS = { redeliveries: 0.1, 'double clicks': 0.4 };

const STEPS = { long: 0.07, artifact: 0.12, suggest: 0.12, change: 0.12, evaluate: 0.05, stop: 0.08, burst: 0.12 };

/** A thread, and what its person is owed in it. */
export interface Conversation {
  name: string;
  root: MessageRef;
  /** The requests that the bot acknowledged, or that follow from an answer. */
  accepted: string[];
  /** How often the person asked for a request to be sent again. */
  repeats: Tally;
  /** What the person waited for in vain. */
  missed: string[];
}

export interface Seat {
  user: string;
  channel: string;
  /** Nobody else changes this person's app, so a restore can be told from another. */
  hasOwnApp: boolean;
}

class GaveUp extends Error {}

/** One person in one thread, who reads what the bot shows and acts on it. */
export class Person {
  readonly conversation: Conversation;
  readonly #channel: string;
  #said = 0;

  constructor(
    private readonly stage: Stage,
    private readonly seat: Seat,
    private readonly random: Random,
    private readonly patienceMs: number,
    name: string,
  ) {
    this.#channel = random.chance(0.4) ? stage.slack.dm(seat.user) : seat.channel;
    const root = { channel: this.#channel, ts: '' };
    this.conversation = { name, root, accepted: [], repeats: new Tally(), missed: [] };
  }

  async talk(goesOn: () => boolean): Promise<void> {
    this.stage.work.add(this.#channel === this.seat.channel ? 'channel threads' : 'DM threads');
    try {
      for (let steps = this.random.between(2, 5); steps > 0; steps--) {
        await this.#step(this.random.draw(STEPS) ?? 'plain');
        if (!goesOn()) break;
      }
    } catch (error) {
      if (!(error instanceof GaveUp)) throw error;
    }
  }

  async #step(step: keyof typeof STEPS | 'plain'): Promise<void> {
    if (step === 'burst') return this.#burst();
    if (step === 'stop') return this.#stop();
    const since = this.#latest();
    const tag = await this.#say(step);
    if (!(await this.#answered(tag, since))) return undefined;
    if (step === 'long' || step === 'artifact') this.stage.work.add(step === 'long' ? 'long answers' : 'artifacts');
    if (step === 'suggest') return this.#takeSuggestion(tag);
    if (step === 'change') return this.#decide(tag, since);
    if (step !== 'evaluate') return undefined;
    this.stage.work.add('evaluation results');
    this.conversation.accepted.push(`${tag}-result`);
    await this.#answered(`${tag}-result`, since);
    return undefined;
  }

  async #burst(): Promise<void> {
    const since = this.#latest();
    const tags = [await this.#say('plain')];
    for (let more = this.random.between(1, 3); more > 0; more--) {
      await sleep(this.random.between(0, 400));
      this.stage.work.add('follow-ups during a turn');
      tags.push(await this.#say('plain'));
    }
    await this.#until('replies to follow-ups', since, (messages) => this.#ended(messages).length >= tags.length);
  }

  async #stop(): Promise<void> {
    const since = this.#latest();
    await this.#say('slow');
    const find = (messages: SeenMessage[]) => messages.find((each) => offers(each, 'Stop')) ?? this.#ended(messages)[0];
    const live = await this.#until('a reply to stop', since, find);
    if ('ending' in live) return;
    const waiting = this.random.chance(0.3) ? await this.#say('plain') : undefined;
    await sleep(this.random.between(0, 2_000));
    this.stage.work.add('stops');
    await this.#click(live, 'Stop');
    await this.#until('the end of a stopped turn', since, (messages) => {
      const isDropped = messages.some((each) => trimmings(each).includes(`${waiting}”`));
      return this.#ended(messages).length >= (waiting && !isDropped ? 2 : 1);
    });
  }

  async #takeSuggestion(tag: string): Promise<void> {
    const label = `plain ${tag}-next`;
    // Suggestions are an extra: the bot goes without them if it cannot read the session.
    const offer = await eventually(() => this.#messages('').find((each) => offers(each, label)), 10_000);
    if (!offer) return;
    const since = this.#latest();
    this.stage.work.add('suggestions');
    await this.#click(offer, label);
    this.conversation.accepted.push(`${tag}-next`);
    await this.#answered(`${tag}-next`, since);
  }

  async #decide(tag: string, asked: string): Promise<void> {
    const card = await this.#offered('Approve', asked);
    const label = this.random.chance(0.8) ? 'Approve' : 'Decline';
    const since = this.#latest();
    this.stage.work.add(label === 'Approve' ? 'approvals' : 'declines');
    await this.#click(card, label);
    this.conversation.accepted.push(`${tag}-card`);
    if (!(await this.#answered(`${tag}-card`, since)) || label === 'Decline') return;
    const receipt = await this.#until('a receipt', since, (messages) =>
      messages.find((each) => each.markdown.includes(`in ${tag}-card`) || /changelog could not/.test(trimmings(each))),
    );
    this.stage.work.add('receipts');
    if (this.seat.hasOwnApp && offers(receipt, 'Undo')) await this.#undo(receipt);
  }

  async #undo(receipt: SeenMessage): Promise<void> {
    await this.#click(receipt, 'Undo');
    const preview = await this.#offered('Restore', receipt.ts);
    await this.#click(preview, 'Restore');
    const outcome = await this.#until('the outcome of an Undo', receipt.ts, (messages) =>
      /Restored by|not known whether|othing was restored/.exec(messages.map(trimmings).join())?.at(0),
    );
    this.stage.work.add(
      { 'Restored by': 'restores', 'not known whether': 'restores in doubt' }[outcome] ?? 'restores refused',
    );
  }

  /** Waits for the reply to one request, and presses Retry where that is offered. False if it failed for good. */
  async #answered(key: string, since: string): Promise<boolean> {
    const reply = await this.#until(`a reply to ${key}`, since, (messages) =>
      this.#ended(messages).find(({ pages, ending }) => ending === 'failed' || pages[0]?.split('\n')[0].endsWith(key)),
    );
    if (reply.ending === 'answered' || !offers(reply.last, 'Retry')) return reply.ending === 'answered';
    this.conversation.repeats.add(key);
    await this.#click(reply.last, 'Retry');
    return this.#answered(key, reply.last.ts);
  }

  async #say(topic: Topic): Promise<string> {
    const { slack, faults } = this.stage;
    const { root, name, accepted } = this.conversation;
    const tag = `${name}m${this.#said++}`;
    const mentions = this.#channel === this.seat.channel && (!root.ts || this.random.chance(0.5));
    const said = slack.say({
      text: `${mentions ? '@Arc ' : ''}${topic} ${tag}`,
      user: this.seat.user,
      channel: this.#channel,
      thread: root.ts ? root : undefined,
      messageFirst: this.random.chance(0.5),
    });
    root.ts ||= said.ts;
    if (this.random.chance(HABITS.redeliveries)) {
      faults.add('redeliveries');
      setTimeout(() => void slack.redeliver(said), this.random.between(0, 3_000));
    }
    if (!(await said.acked).some((ack) => ack.ok)) {
      faults.add('messages never acknowledged');
      throw new GaveUp();
    }
    accepted.push(tag);
    return tag;
  }

  /** Slack tries a click once and shows an error, so the person presses again until one gets through. */
  async #click(message: SeenMessage, label: string): Promise<void> {
    const press = async (): Promise<boolean> => (await this.stage.slack.click(message, label, this.seat.user)).ok;
    const isDouble = this.random.chance(HABITS['double clicks']);
    if (isDouble) this.stage.faults.add('double clicks');
    for (const deadline = Date.now() + this.patienceMs; Date.now() < deadline; await sleep(500)) {
      if ((await Promise.all(isDouble ? [press(), press()] : [press()])).includes(true)) return;
    }
    this.#giveUp(`the acknowledgement of ${label}`);
  }

  #offered(label: string, since: string): Promise<SeenMessage> {
    return this.#until(`a button ${label}`, since, (messages) => messages.find((each) => offers(each, label)));
  }

  async #until<T>(what: string, since: string, find: (messages: SeenMessage[]) => T | undefined): Promise<T> {
    return (await eventually(() => find(this.#messages(since)), this.patienceMs)) || this.#giveUp(what);
  }

  #giveUp(what: string): never {
    this.conversation.missed.push(what);
    throw new GaveUp();
  }

  #ended(messages: SeenMessage[]) {
    return repliesIn(messages).filter((reply) => reply.ending !== 'unfinished');
  }

  #messages(since: string): SeenMessage[] {
    return this.stage.slack.replies(this.conversation.root).filter((message) => message.ts > since);
  }

  #latest(): string {
    return this.#messages('').at(-1)?.ts ?? '';
  }
}
