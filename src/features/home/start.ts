import type { Desk } from '../../conversation/desk.js';
import { deskLane } from '../../conversation/entries.js';
import { showForm } from '../../conversation/form.js';
import { refreshHome, type Started } from '../../conversation/home-entry.js';
import { taskEntry } from '../../conversation/task-entry.js';
import type { TaskCommand } from '../../conversation/task.js';
import type { Answer, Visitor } from '../../runtime/action.js';
import type { Mail } from '../../runtime/mail.js';
import type { Incoming } from '../../slack/events/intake.js';
import type { Message } from '../../slack/message.js';
import { isDm } from '../../slack/place.js';
import { fleeting, say, STALE } from '../../ui/answers.js';
import { appLink } from '../../ui/app-label.js';
import { context, markup } from '../../ui/blocks.js';
import { modal, wordsInput } from '../../ui/forms.js';
import { ANY_DM, placesFor } from './places.js';
import { HOME, type TaskPress } from './spec.js';
import { readVisit } from './visit.js';

// A task's button and its form carry only a command's word and an app, so they work for good and grant nothing.

export const TASK_VERB = 'task';
const FORM = 'arc_task';

export function taskValue(word: string, app: string): string {
  return `${word}@${app}`;
}

function taskIn(value: string): { word: string; app: string } {
  const [word = '', app = ''] = value.split('@');
  return { word, app };
}

/** `id` is that of the press or the form, so that each counts once. */
async function start(mail: Mail, id: string, user: string, started: Started, words?: string): Promise<void> {
  const lane = deskLane(mail, started.channel, id);
  await mail.send(taskEntry, lane, id, { ...started, kind: 'task', user, words });
  await refreshHome(mail, user, started);
}

export async function receiveTask(event: Incoming, mail: Mail): Promise<void> {
  if (event.kind === 'form' && event.name === FORM) {
    const { id, user, channel, reference, answers } = event;
    await start(mail, id, user, { ...taskIn(reference), channel }, answers[0]?.words);
  } else if (event.kind === 'click' && event.verb === TASK_VERB) {
    const entry = { ...event, ...taskIn(event.value), kind: 'task-press', channel: '' } as const;
    await mail.send(HOME.deskEntry, deskLane(mail, '', event.id), event.id, entry);
  }
}

export function taskNamed(desk: Desk, word: string): TaskCommand | undefined {
  return desk.taskCommands.find((each) => each.word === word);
}

/** Nobody acts through App Home in a channel that they are not in. With no place at all, the command says why in the DM. */
async function placeFor(
  desk: Desk,
  user: string,
  task: TaskCommand,
  app: string,
): Promise<Omit<Started, 'word' | 'app'>> {
  const { policy, directory } = desk.part(HOME).services;
  const { dm = ANY_DM } = await readVisit(desk, user);
  let unjoined: string | undefined;
  for await (const channel of placesFor(desk, { user, dm }, task, policy.app(app))) {
    if (isDm(channel) || (await directory.channelMembers(channel)).includes(user)) return { channel };
    unjoined ??= channel;
  }
  return unjoined ? { channel: unjoined, isOutside: true } : { channel: dm };
}

export async function pressTask(
  desk: Desk,
  { word, app, triggerId }: TaskPress,
  { id: user, cause }: Visitor,
): Promise<Answer> {
  const { mail, chat } = desk.part(HOME).services;
  const task = taskNamed(desk, word);
  if (!task) return STALE;
  const { label, takes } = task.task;
  const started = { word, app, ...(await placeFor(desk, user, task, app)) };
  if (started.isOutside) {
    await desk.persist(() => refreshHome(mail, user, started));
    // A blank form may be open already.
    return fleeting(joinFirst(label, started.channel));
  }
  // Only a post gives the id.
  if (started.channel === ANY_DM) started.channel = await chat.openDm(user, say(`${label}:`), desk.signal);
  if (typeof takes !== 'object') return desk.persist(() => start(mail, triggerId, user, started));
  const { channel } = started;
  const where = isDm(channel) ? 'your DM with Arc' : `<#${channel}>, where everybody in the channel can read it`;
  const form = modal({ name: FORM, channel, reference: taskValue(word, app) }, label, [
    wordsInput(0, takes.words, false),
    context(markup(`This starts a thread on ${appLink(desk.labelOf(app, cause.principal))} in ${where}.`)),
  ]);
  return showForm(desk, triggerId, form, {
    without: `Type /arc ${word} and your words, in a conversation that uses this app.`,
  });
}

export function joinFirst(label: string, channel: string): Message {
  const text = `*${label}* works in <#${channel}>, so nothing was done. Join that channel, or type the command there.`;
  return { text, blocks: [context(markup(text))] };
}
