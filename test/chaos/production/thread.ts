import type { Random } from '../random.js';
import { offers, pagesUnder, trimmings, type Reply } from '../reading.js';
import type { Played, ScriptedArc, Topic } from '../scripted-arc.js';
import type { Stage } from '../stage.js';
import { ended, GaveUp, Visit, type Conversation, type Seat } from '../visit.js';
import { Card } from './cards.js';
import { insist, press } from './pressing.js';
import { takeBack } from './take-back.js';
import { EDITORS, MEMBER, PRODUCTION_APP, TEAM_CHANNEL } from './team.js';

/** For `unasked` Arc edits with no card, and for `ship` it moves a deployment with none. */
const WISHES: Topic[] = ['change', 'deploy', 'change', 'unasked', 'change', 'ship', 'change'];
const MOST_AT_ONCE = 3;
const MOST_RETRIES = 8;

export function seatOf(user: string): Seat {
  return { user, channel: TEAM_CHANNEL, app: PRODUCTION_APP, isAlone: false };
}

/** Undefined if the request ended with no answer, as when a freeze stopped it. `retriers` may press its Retry. */
async function ask(visit: Visit, user: string, topic: Topic, retriers = [user]): Promise<Reply | undefined> {
  const { stage, random } = visit;
  let since = visit.latest();
  const { tag } = await visit.say(topic, user);
  const outcome = await insist(visit, MOST_RETRIES, async () => {
    const end = await visit.until(`a reply to ${tag}`, since, (messages) => {
      const isDropped = messages.some((each) => trimmings(each).includes(`${tag}”`));
      return ended(messages).at(-1) ?? (isDropped ? 'dropped' : undefined);
    });
    if (end === 'dropped' || !offers(end.last, 'Retry')) return end;
    // With personal sign-in, only its author may send a request again.
    const presser = stage.plan.personal ? user : random.shuffled(retriers)[0];
    const isTaken = () => !offers(stage.slack.message(end.last)!, 'Retry') || ended(visit.messages(end.last.ts))[0];
    if (presser !== user) stage.work.add("production: presses of a colleague's Retry");
    visit.mayRepeat(tag);
    await press(visit, presser, () => visit.click(end.last, 'Retry', presser), isTaken);
    if (isTaken()) since = end.last.ts;
    return undefined;
  });
  if (!outcome) visit.giveUp(`an answer to ${tag}`);
  return outcome !== 'dropped' && outcome.ending === 'answered' ? outcome : undefined;
}

function receiptOf(visit: Visit, { key, change }: Played) {
  const wanted = change === 'release' ? 'Updated deployment' : `in ${key}.`;
  return visit.until(`a receipt for ${key}`, '', (all) =>
    pagesUnder(/^### (Possibly c|C)hanged/, all).find(({ markdown }) => markdown.includes(wanted)),
  );
}

/** One wish, through its cards to its receipt and back. One editor says nothing, so somebody can always approve. */
async function pursue(visit: Visit, arc: ScriptedArc, speakers: string[], wish: Topic, goesOn: () => boolean) {
  const { random, seat } = visit;
  const retriers = [MEMBER, ...speakers];
  const turnOf = (reply?: Reply) => arc.played.find(({ heading }) => reply?.pages[0]?.split('\n')[0] === heading);
  if (seat.user === MEMBER && random.chance(0.6) && !(await ask(visit, speakers[0], 'plain', retriers))) return;
  let turn = turnOf(await ask(visit, seat.user, wish, retriers));
  let changed = turn?.change && turn;
  for (let count = 0; turn?.card && goesOn(); count++) {
    const earlier = arc.played.slice(0, arc.played.indexOf(turn) + 1);
    const card = new Card(visit, turn.card, (reply) => earlier.includes(turnOf(reply)!));
    if (wish === 'deploy') {
      await card.turnDown(random.shuffled(speakers)[0]);
      return;
    }
    await card.arrives();
    if (random.chance(0.7)) await card.approveWrongly();
    const choice = random.draw({ reply: count === 0 ? 0.3 : 0, decline: 0.05 });
    const [editor] = random.shuffled(speakers);
    const reply = await (choice ? card[choice](editor) : card.approve());
    turn = reply.ending === 'answered' ? turnOf(reply) : undefined;
    if (turn?.change) changed ??= turn;
  }
  if (changed) await takeBack(visit, await receiptOf(visit, changed));
}

async function unlessGivenUp(work: Promise<unknown>): Promise<void> {
  await work.catch((error: unknown) => error instanceof GaveUp || Promise.reject(error));
}

/** The team keeps a few threads going on the production app, each until its change is taken back. */
export async function playProduction(
  stage: Stage,
  arc: ScriptedArc,
  random: Random,
  goesOn: () => boolean,
): Promise<Conversation[]> {
  const conversations: Conversation[] = [];
  async function keepAsking(index: number): Promise<void> {
    for (let count = 0; goesOn(); count++) {
      const name = `prod${index}t${count}`;
      const own = random.fork(name);
      const speakers = own.shuffled(EDITORS).slice(1);
      const visit = new Visit(stage, seatOf(own.chance(0.4) ? MEMBER : speakers[0]), own, name);
      conversations.push(visit.conversation);
      stage.work.add('production: threads');
      const wish = WISHES[(3 * index + count) % WISHES.length];
      await unlessGivenUp(pursue(visit, arc, speakers, wish, goesOn));
    }
  }
  const length = stage.plays('production') ? Math.min(MOST_AT_ONCE, Math.ceil(stage.plan.people / 4)) : 0;
  await Promise.all(Array.from({ length }, (_, index) => keepAsking(index)));
  return conversations;
}

/** The bot reads an app's changelog when it has reason to, so the last change of the lock needs a turn after it. */
export async function askProductionLast(stage: Stage, random: Random): Promise<Conversation[]> {
  if (!stage.plays('production')) return [];
  const visit = new Visit(stage, seatOf(MEMBER), random, 'prodlast');
  await unlessGivenUp(ask(visit, MEMBER, 'plain'));
  return [visit.conversation];
}
