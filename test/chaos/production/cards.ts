import type { SeenMessage } from '../../../src/sandbox/slack/index.js';
import { offers, trimmings, type Reply } from '../reading.js';
import { whileSignedIn } from '../sign-ins.js';
import { ended, type Visit } from '../visit.js';
import { insist, press, withForm } from './pressing.js';
import { EDITORS, MEMBER, TEAM_APPROVALS } from './team.js';
import { barredFrom, isCard } from './two-editors.js';

const MOST_TRIES = 8;
const FORM_MS = 3_000;

/** A card of the production app, in its thread and in the approvals channel. */
export class Card {
  constructor(
    private readonly visit: Visit,
    private readonly id: string,
    /** Where Slack refuses an edit for long, an earlier answer is posted again, and so stands below the card. */
    private readonly isEarlier: (reply: Reply) => boolean,
  ) {}

  /** Waits until the thread and the approvals channel both show it. */
  async arrives(): Promise<void> {
    await this.visit.expect(`the card ${this.id} and its copy`, () => this.#original() && this.#copy());
  }

  /** Somebody presses Approve who may not: its asker, an editor who has had a hand in it, or the member. */
  async approveWrongly(): Promise<void> {
    const { stage, random } = this.visit;
    const [user = MEMBER] = random.shuffled(barredFrom(stage, this.id).filter((each) => EDITORS.includes(each)));
    stage.work.add('production: forbidden presses of Approve');
    await whileSignedIn(stage, user, () => this.#press('Approve', user));
  }

  /** Where the bot turns one editor away, the next tries. */
  approve(): Promise<Reply> {
    const { stage, random } = this.visit;
    const barred = barredFrom(stage, this.id);
    const editors = random.shuffled(EDITORS.filter((each) => !barred.includes(each)));
    return this.#answer('an approval', editors, (user) => {
      // Approvals are many, and would leave no freeze for an Undo or a Roll back.
      if (random.chance(0.25)) stage.production.beforeWrite(['changelogs.list']);
      return this.#press('Approve', user);
    });
  }

  decline(editor: string): Promise<Reply> {
    return this.#answer('a decline', [editor], (user) => this.#press('Decline', user));
  }

  /** Asks for another change, in words. */
  reply(editor: string): Promise<Reply> {
    const { stage } = this.visit;
    return this.#answer('a reply in words', [editor], (user) => withForm(stage, user, () => this.#write(user)));
  }

  /** A card that would deploy has no Approve and no copy. Should it offer one all the same, that is pressed. */
  async turnDown(editor: string): Promise<Reply> {
    const card = await this.visit.expect(`the card ${this.id}`, () => this.#original());
    this.visit.stage.work.add('production: cards that would deploy');
    return offers(card, 'Approve') ? this.approve() : this.decline(editor);
  }

  /** A request that is sent again raises a second card of the same id. */
  #original(): SeenMessage | undefined {
    return this.visit.messages().findLast((message) => isCard(message, this.id));
  }

  #copy(): SeenMessage | undefined {
    return this.visit.stage.slack.history(TEAM_APPROVALS).findLast((message) => isCard(message, this.id));
  }

  #isOpen(): boolean {
    return offers(this.#original()!, 'Decline');
  }

  /** The card, its copy, or both. */
  #targets(): SeenMessage[] {
    const both = this.visit.random
      .shuffled([this.#original()!, this.#copy() ?? []].flat())
      .filter((it) => offers(it, 'Decline'));
    return this.visit.random.chance(0.25) ? both : both.slice(0, 1);
  }

  async #press(label: string, user: string): Promise<void> {
    const { visit } = this;
    const since = visit.latest();
    async function click(target: SeenMessage, card: string): Promise<void> {
      visit.stage.production.presses.push({ card, label, user, atMs: Date.now() });
      if (target.channel === TEAM_APPROVALS) visit.stage.work.add('production: presses on a copy');
      await visit.click(target, label, user);
    }
    const act = () => Promise.all(this.#targets().map((target) => click(target, this.id)));
    await press(visit, user, act, () => !this.#isOpen() || ended(visit.messages(since))[0]);
  }

  async #write(user: string): Promise<void> {
    const { visit } = this;
    const { slack, authors } = visit.stage;
    const [target] = this.#targets();
    if (!target) return;
    await slack.closeModal(user);
    await visit.click(target, 'Reply…', user);
    // The form for a release's reason may open late.
    const form = () => JSON.stringify(slack.modal(user)?.blocks ?? []).includes('Your reply');
    if (!(await visit.stage.eventually(form, FORM_MS)) || !form()) return;
    const [since, tag] = [visit.latest(), visit.newTag()];
    authors.set(tag, user);
    const act = () => slack.submit({ 'Your reply': `change ${tag}` }, user);
    await press(visit, user, act, () => !this.#isOpen() || ended(visit.messages(since))[0]);
  }

  /** Answers again for as long as the card stays open or opens again. Resolves to the reply that follows. */
  async #answer(what: string, people: string[], act: (user: string) => Promise<void>): Promise<Reply> {
    const { visit } = this;
    const first = this.#original()!.ts;
    const isAtRest = (messages: SeenMessage[]): boolean =>
      !trimmings(this.#original()!).includes('⏳') && !messages.some((each) => offers(each, 'Stop'));
    const reply = await insist(visit, MOST_TRIES, (count) => {
      const user = people[count % people.length];
      return whileSignedIn(visit.stage, user, async () => {
        if (this.#isOpen()) {
          visit.mayRepeat(this.id);
          await act(user);
        }
        const { last } = await visit.until(`the end of ${what} on ${this.id}`, first, (messages) => {
          const [isOpen, latest] = [this.#isOpen(), ended(messages).findLast((each) => !this.isEarlier(each))];
          if (latest?.ending === 'answered') return { last: latest };
          return isAtRest(messages) && (isOpen || latest) ? { last: isOpen ? undefined : latest } : undefined;
        });
        return last;
      });
    });
    return reply ?? visit.giveUp(`${what} on ${this.id}`);
  }
}
