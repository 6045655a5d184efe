import { expect, test } from 'vitest';
import type { SeenMessage } from '../../src/sandbox/slack/index.js';
import { periods } from '../journal/exporting.js';
import { releasing } from '../releases/releasing.js';
import { personal } from '../sign-in/personal.js';
import { staging } from '../stages/staging.js';
import { gate, world, type World } from '../world.js';
import { approving } from './approving.js';

interface Scene {
  w: World;
  user: string;
  press: (user?: string) => Promise<unknown>;
}

const pressing = (w: World, message: SeenMessage, label: string, user = 'UEDITOR'): Scene => ({
  w,
  user,
  press: (by = user) => w.slack.click(message, label, by),
});

async function replying() {
  const w = await approving();
  return pressing(w, await w.offering(w.ask('ask first', 'UMEMBER'), 'Reply…'), 'Reply…');
}

async function shortcut(): Promise<Scene> {
  const w = await world();
  const message = w.slack.say({ text: 'Refunds fail', user: 'UMEMBER' });
  await message.acked;
  return { w, user: 'UEDITOR', press: (user) => w.slack.shortcut(message, 'ask_about', user) };
}

async function onRelease(label: string, user: string) {
  const w = await releasing({}, { evaluations: true });
  await w.edit('New.');
  return pressing(w, (await w.request()).request, label, user);
}

/** Every form, by something that it shows. */
const FORMS: Record<string, () => Promise<Scene>> = {
  'Your reply': replying,
  'Refunds fail': shortcut,
  'Why should it go live': () => onRelease('Approve', 'ULEAD'),
  'A note or a ticket': () => onRelease('Add a note…', 'UMEMBER'),
  async 'What does the caller say?'() {
    const w = await approving();
    return pressing(w, await w.offering(w.ask('change'), 'Try it'), 'Try it');
  },
  async 'Who should decide?'() {
    const w = await approving({ approvals: undefined, editors: ['*'] });
    await w.slack.click(await w.offering(w.inDm('ask first'), 'Ask for approval'), 'Ask for approval', 'UMEMBER');
    return pressing(w, await w.told('UMEMBER', 'Whom do you want'), 'Choose somebody…', 'UMEMBER');
  },
  async 'Both days count'() {
    const w = await approving();
    return pressing(w, await periods(w), 'Dates…');
  },
  async 'One name = value'() {
    const w = await world();
    await w.slack.command('/arc try hello');
    await expect.poll(() => w.slack.history()).toHaveLength(1);
    return pressing(w, await w.offering(w.slack.history()[0], 'Set variables'), 'Set variables');
  },
  async 'Make prod like dev'() {
    const w = await staging();
    w.fix();
    return pressing(w, await w.diff(), 'Carry over', 'UMEMBER');
  },
  async Address() {
    const w = await personal({ env: { ARC_PUBLIC_URL: undefined } });
    await w.newLink();
    return pressing(w, w.slack.ephemerals('UEDITOR').at(-1)!, 'Paste the address');
  },
};

/** Presses in a new process that gets no answer but about forms. Resolves to the end of that, once a blank form is open. */
async function pressUnanswered({ w, user, press }: Scene, by = user) {
  await w.restart({}, { formWaitMs: 10 });
  const { open, opened } = gate();
  w.slack.onCall(({ method }) => (method.startsWith('views.') ? undefined : opened.then(() => undefined)));
  w.google.fault = () => opened.then(() => undefined);
  await press(by);
  await expect.poll(() => w.slack.modal(by)?.text).toMatch(/^(Arc\n)?One moment…$/);
  w.slack.advanceClock(10_000);
  return open;
}

test.each(Object.keys(FORMS))('the form with “%s” opens before any other call is answered', async (words) => {
  const scene = await FORMS[words]();
  (await pressUnanswered(scene))();
  await expect.poll(() => scene.w.slack.modal(scene.user)?.text).toContain(words);
});

test('a form that was filled late can be sent', async () => {
  const scene = await shortcut();
  const { w } = scene;
  (await pressUnanswered(scene))();
  await expect.poll(() => w.slack.modal()?.text).toContain('Your question');
  await w.slack.submit({ words_0: 'Why?' });
  await expect.poll(w.sent).toEqual([expect.stringMatching(/Refunds fail.*Why\?/s)]);
});

test.each([
  [replying, 'UOTHER', 'Only'],
  [shortcut, 'UGUEST', 'not open to guests'],
])('somebody who is refused sees the refusal there, once, and nothing of the form (%#)', async (stage, user, why) => {
  const scene = await stage();
  const { slack } = scene.w;
  (await pressUnanswered(scene, user))();
  await expect.poll(() => slack.modal(user)?.text).toContain(why);
  const views = slack.calls.filter(({ method }) => method.startsWith('views.'));
  expect(JSON.stringify(views)).not.toMatch(/Refunds|input|arc_answer|arc_question/);
  await scene.w.stop();
  expect(slack.ephemerals(user)).toEqual([]);
});

test('whoever has closed the blank form is told a refusal in private', async () => {
  const scene = await replying();
  const answer = await pressUnanswered(scene, 'UOTHER');
  await scene.w.slack.closeModal('UOTHER');
  answer();
  await scene.w.told('UOTHER', 'Only');
});

test('the next process fills a form that was left blank', async () => {
  const scene = await replying();
  const answer = await pressUnanswered(scene);
  const stopped = scene.w.stop();
  const mend = scene.w.slack.failNext('views.update', { status: 503 }, Infinity);
  answer();
  await stopped;
  mend();
  await scene.w.start({}, { formWaitMs: 10 });
  await expect.poll(() => scene.w.slack.modal()?.text).toContain('Your reply');
});

test('a form that is ready in time opens with one call', async () => {
  const { w, press } = await replying();
  await press();
  await expect.poll(() => w.slack.modal()?.text).toContain('Your reply');
  expect(w.slack.calls.filter(({ method }) => method.startsWith('views.'))).toHaveLength(1);
});
