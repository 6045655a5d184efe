import { expect, test } from 'vitest';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { arcYml } from '../arc-yml.js';
import { personal } from '../sign-in/personal.js';
import { world, type World } from '../world.js';
import {
  announcing,
  asking,
  commanding,
  home,
  inTestChat,
  shortcut,
  toldTo,
  type Scene,
  type Stage,
} from './access-scenes.js';

// Who may ask when ARC_USERS is not set. The access table tries every action on an app that lists its users.

const REFUSED = /not on the list of people who may use Arc. Ask an editor: @UEDITOR.*add you to ARC_USERS/;

async function suggesting(w: World): Promise<Scene> {
  const reply = await w.offering(w.ask('hi'), 'More');
  return { act: (user) => w.slack.click(reply, 'More', user), tookEffect: () => w.sent().includes('More') };
}

const resuming: Stage = (w) => {
  w.google.seedSession({ id: 'from-the-console', messages: ['Hello', 'Hi'] });
  return announcing('/arc resume from-the-console', /resumed the session/)(w);
};

test.each<[string, Stage]>([
  ['a mention', asking((w, user) => w.ask(user, user))],
  ['a DM', asking((w, user) => w.slack.say({ text: user, user, channel: w.slack.dm(user) }))],
  ['/arc with a question', asking((w, user) => w.slack.command(`/arc ${user}`, { user }))],
  ['/arc sessions', commanding('/arc sessions', /^Sessions/)],
  ['/arc resume', resuming],
  ['/arc try', announcing('/arc try hello', /started a test chat/)],
  ['a message in a test chat', inTestChat('@Arc I lost my card', /last four digits/)],
  ['the shortcut', shortcut],
  ['a button', suggesting],
  ['App Home', home],
])("with the README's settings, %s works for an editor, and a member is told whom to turn to", async (_, stage) => {
  const w = await world({ env: { ARC_USERS: undefined }, google: { script: (turn) => turn.suggest('More') } });
  const scene = await stage(w);
  await scene.act('UMEMBER');
  await expect.poll(() => toldTo(w, 'UMEMBER')).toMatch(REFUSED);
  expect(scene.tookEffect('UMEMBER')).toBe(false);
  await scene.act('UEDITOR');
  await expect.poll(() => scene.tookEffect('UEDITOR')).toBe(true);
});

test.each(['', '  ', '" "', ','])('ARC_USERS=%j lets no member in', async (ARC_USERS) => {
  const w = await world({ env: { ARC_USERS } });
  w.ask('hi', 'UMEMBER');
  await w.told('UMEMBER', REFUSED);
  expect(w.sent()).toEqual([]);
});

test("an app's users, a named guest too, get into that app and no other", async () => {
  const staging = { app: 'projects/other/locations/us/apps/cards', users: ['UMEMBER', 'UGUEST'] };
  const ARC_CONFIG = arcYml({ apps: { dev: { app: DEFAULT_APP }, staging } });
  const w = await world({ env: { ARC_USERS: undefined, ARC_CONFIG } });
  w.google.addApp(staging.app, 'Staging');
  for (const user of staging.users) {
    const channel = w.slack.dm(user);
    w.ask('on dev', user, channel);
    await w.told(user, /Only its editors and listed users may use dev. Ask an editor: @UEDITOR/);
    await w.slack.command('/arc use staging', { user, channel });
    await w.told(user, 'now use staging');
    await w.finished(w.ask('on staging', user, channel));
  }
  expect(w.sent()).toEqual(['on staging', 'on staging']);
});

test('where arc.yml holds the lists, a refusal points there, and * lets no guest in', async () => {
  const ARC_CONFIG = (users: string[]) => arcYml({ apps: { dev: { app: DEFAULT_APP, editors: [], users } } });
  const w = await world({ env: { ARC_USERS: undefined, ARC_CONFIG: ARC_CONFIG(['UOTHER']) } });
  w.ask('hi', 'UMEMBER');
  await w.told('UMEMBER', 'may use Arc. Whoever runs the bot can add you to the users of dev in arc.yml');
  await w.restart({ ARC_CONFIG: ARC_CONFIG(['*']) });
  w.ask('guest', 'UGUEST');
  await w.told('UGUEST', /not open to guests.*the users of dev in arc.yml/);
  await w.finished(w.ask('member', 'UMEMBER'));
  expect(w.sent()).toEqual(['member']);
});

test("with ARC_USERS=*, a guest in an app's users still needs their id in both", async () => {
  const ARC_CONFIG = arcYml({ apps: { dev: { app: DEFAULT_APP, users: ['UGUEST'] } } });
  const w = await world({ env: { ARC_USERS: '*', ARC_CONFIG } });
  w.ask('hi', 'UGUEST');
  await w.told('UGUEST', /not open to guests.*ARC_USERS/);
  expect(w.sent()).toEqual([]);
});

test('a member who was let in before can stop their turn, and ask nothing more', async () => {
  const w = await world({ env: { ARC_USERS: '*' }, google: { script: (turn) => turn.wait() } });
  const thread = w.ask('slow', 'UMEMBER');
  const reply = await w.offering(thread, 'Stop');
  await expect.poll(() => w.sent()).toEqual(['slow']);
  await w.restart({ ARC_USERS: undefined });
  await w.slack.click(reply, 'Stop', 'UMEMBER');
  await w.shown(thread, 'Stopped by');
  w.slack.say({ text: 'more', thread, user: 'UMEMBER' });
  await w.told('UMEMBER', REFUSED);
  expect(w.sent()).toEqual(['slow']);
});

test('where everybody signs in, every full member may ask', async () => {
  const w = await personal({ env: { ARC_USERS: undefined }, signedIn: ['UMEMBER'] });
  await w.finished(w.ask('hi', 'UMEMBER'));
  expect(w.sent()).toEqual(['hi']);
});
