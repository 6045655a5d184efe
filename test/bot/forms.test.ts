import { expect, test } from 'vitest';
import { gate } from '../world.js';
import { FORMS, replying, shortcut, type Scene } from './form-scenes.js';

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
