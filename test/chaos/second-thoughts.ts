import { setTimeout as sleep } from 'node:timers/promises';
import type { Turn } from '../../src/sandbox/google/index.js';
import type { Ack } from '../../src/sandbox/slack/index.js';
import { isAboutRemoval, offers } from './reading.js';
import { ended, type Visit } from './visit.js';

const arrived = (acks: Ack[]): boolean => acks.every((ack) => ack.ok);

/** Asks for something that Arc goes on with until it is told to end. Undefined if the request failed. */
async function occupyArc(visit: Visit, since: string): Promise<{ tag: string; turn: Turn } | undefined> {
  const { tag } = await visit.say('endless');
  const found = await visit.until(
    `the start of ${tag}`,
    since,
    (messages) => [...visit.stage.running].find(({ message }) => message.endsWith(tag)) ?? ended(messages)[0],
  );
  return 'ending' in found ? undefined : { tag, turn: found };
}

/** During a turn, sends two more requests, then deletes the first and corrects the second. */
export async function revise(visit: Visit): Promise<void> {
  const { stage, conversation, random } = visit;
  const since = visit.latest();
  const busy = await occupyArc(visit, since);
  if (!busy) return;
  const correction = visit.newTag();
  try {
    const [regretted, mistyped] = [await visit.say('plain'), await visit.say('plain')];
    await sleep(random.between(0, 1_000));
    conversation.excused.push(regretted.tag, mistyped.tag);
    const acks = await Promise.all([
      stage.slack.delete(regretted),
      stage.slack.edit(mistyped, mistyped.text.replace(mistyped.tag, correction)),
    ]);
    if (!arrived(acks.flat()) || !stage.running.has(busy.turn)) return stage.work.add('revisions that came too late');
    conversation.withdrawn.push(regretted.tag, mistyped.tag);
    conversation.accepted.push(correction);
    stage.work.add('waiting requests deleted and edited');
  } finally {
    stage.running.delete(busy.turn);
  }
  await visit.answered([correction], since, busy.tag);
}

/** Deletes the thread's first message, before or after the bot's first post. */
export async function retract(visit: Visit): Promise<void> {
  const said = await visit.say('plain');
  await sleep(visit.random.between(0, 1) * visit.random.between(0, 600));
  visit.conversation.excused.push(said.tag);
  visit.stage.work.add('first messages deleted');
  await visit.stage.slack.delete(said);
}

/** Puts the bot out of the channel in mid-turn, and lets it back in once Arc has been stopped and the asker told. */
export async function removeBot(visit: Visit): Promise<void> {
  const { stage, seat, conversation } = visit;
  const { slack } = stage;
  const since = visit.latest();
  const busy = await occupyArc(visit, since);
  if (!busy) return;
  const notices = () => slack.history(slack.dm(seat.user)).filter(isAboutRemoval).length;
  const noticesBefore = notices();
  try {
    await visit.offered('Stop', since);
    await sleep(visit.random.between(0, 1_000));
    if (!stage.running.has(busy.turn)) return;
    const withhold = visit.random.chance(0.5);
    stage.work.add(withhold ? 'removals, unannounced' : 'removals');
    conversation.excused.push(busy.tag);
    void slack.removeBot(seat.channel, { by: seat.user, withhold });
    await visit.expect('the end of a turn that nobody can see', () => !stage.running.has(busy.turn));
    await visit.expect('a DM about the removal', () => notices() > noticesBefore);
  } finally {
    stage.running.delete(busy.turn);
    await slack.invite(seat.channel, { by: seat.user });
  }
  await visit.until('the mending of the thread', since, (messages) => !messages.some((each) => offers(each, 'Stop')));
}
