import { describe, expect, test } from 'vitest';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { arcYml } from '../arc-yml.js';
import { later } from '../clock.js';
import { PROD, team } from '../loop/team.js';
import { personal } from '../sign-in/personal.js';
import { world } from '../world.js';

const HOUR_MS = 3_600_000;

describe('a command that acts at once is not run by', () => {
  test('a question', async () => {
    const w = await personal({ signedIn: ['UEDITOR'] });
    await w.slack.command('/arc logout?');
    await w.told('UEDITOR', 'Did you mean “/arc logout”?');
    const questions = ['logout?', 'watch?', 'unwatch？'];
    for (const text of questions) w.ask(text);
    await w.slack.command('/arc use card-support?');
    await expect.poll(() => w.sent().toSorted()).toEqual([...questions, 'use card-support?'].toSorted());
    expect([w.audit('sign-out'), w.audit('rebind')]).toEqual([[], []]);
  });

  test.each(['use prod', '"freeze"', '`freeze`', 'freeze()'])('the answer %s to Arc', async (text) => {
    const w = await team();
    const thread = w.ask('hello');
    await w.finished(thread);
    w.slack.say({ text: `@Arc ${text}`, thread });
    await expect.poll(w.sent).toEqual(['hello', text]);
    expect([w.audit('rebind'), w.google.app.locked]).toEqual([[], false]);
  });

  test('a caller in a test chat', async () => {
    const w = await world();
    await w.slack.command('/arc try I lost my card');
    await expect.poll(() => w.callsTo('runSession')).toHaveLength(1);
    w.slack.say({ text: '@Arc freeze, please', thread: w.slack.history()[0] });
    await expect.poll(() => w.callsTo('runSession')).toHaveLength(2);
    expect(w.google.app.locked).toBe(false);
  });

  test('a correction of a slip that is days old', async () => {
    const w = await world();
    const thread = w.ask('hello');
    await w.finished(thread);
    const slip = w.slack.say({ text: '@Arc freez', thread });
    await w.told('UEDITOR', 'Did you mean');
    await w.stop();
    later(48 * HOUR_MS);
    await w.start();
    await w.slack.edit(slip, '@Arc freeze');
    await w.slack.edit(slip, '@Arc freeze please');
    w.slack.say({ text: '@Arc the end', thread });
    await w.shown(thread, /You said:.*the end/s);
    expect([w.slack.ephemerals('UEDITOR').length, w.google.app.locked]).toEqual([1, false]);
  });
});

test('a plain “@Arc freeze” in a session freezes', async () => {
  const w = await world();
  const thread = w.ask('hello');
  await w.finished(thread);
  w.slack.say({ text: '@Arc *Freeze!*', thread });
  await expect.poll(() => w.google.app.locked).toBe(true);
});

test('an app’s own name outranks a short name that only resembles it', async () => {
  const apps = { 'night-line': { app: DEFAULT_APP }, prod: { app: PROD } };
  const w = await world({ env: { ARC_CONFIG: arcYml({ apps }) } });
  w.google.addApp(PROD, 'Night Line');
  await w.slack.command('/arc use Night Line');
  await expect.poll(() => w.audit('rebind')).toMatchObject([{ app: PROD }]);
});
