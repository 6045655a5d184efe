import { expect, test } from 'vitest';
import { parseConfig } from '../../src/app/config.js';
import { runDoctor } from '../../src/app/doctor/doctor.js';
import { arcYml } from '../arc-yml.js';
import { PROD, site, sqlite } from '../store/engine.js';

const AT_HOME = { dev: { home: ['CGENERAL'] } };

test('new threads in its home use an app, with or without the store', async () => {
  const w = await site(await sqlite(), AT_HOME);
  await w.finished(w.ask('here'));
  await w.finished(w.ask('elsewhere', 'UEDITOR', w.slack.dm()));
  await w.restartEmpty();
  await w.finished(w.ask('again'));
  expect(w.apps()).toEqual(['dev', 'prod', 'dev']);
  expect(await w.answer('/arc status')).toMatch(/New threads here use.*dev/);
});

test('a home outranks an earlier /arc use, and turns a later one down', async () => {
  const w = await site(await sqlite(), {});
  await w.answer('/arc use prod');
  await w.restart({
    ARC_CONFIG: arcYml({ apps: { prod: { app: PROD }, dev: { app: w.google.app.name, ...AT_HOME.dev } } }),
  });
  expect(await w.answer('/arc use prod')).toMatch(/home of dev.*arc\.yml/);
  await w.finished(w.ask('hello'));
  expect(w.apps()).toEqual(['dev']);
});

test('a home that gets a new id keeps its app', async () => {
  const w = await site(await sqlite(), { dev: { home: 'G07' } });
  w.slack.addChannel('G07', { kind: 'group' });
  await w.slack.changeChannelId('G07', 'C07');
  await w.finished(w.ask('hello', 'UEDITOR', 'C07'));
  expect(w.apps()).toEqual(['dev']);
});

test.each([
  [{ home: 'C01' }, { home: ['C02', 'C01'] }, '*', /C01 is the home of both prod and dev.*remove it from one/],
  [{}, { home: 'C01', channels: ['C02'] }, '*', /C01 is a home of dev, but not one of its channels/],
  [{}, { home: 'C01' }, 'C02', /C01 is a home of dev, but not in ARC_CHANNELS/],
  [{}, { home: 'dm' }, '*', /line \d: home holds "dm", which is not an id/],
  [{}, { home: 'general' }, '*', /home holds "general".*Channel ID/],
])('a home that cannot work stops the start: %j, %j', (prod, dev, ARC_CHANNELS, message) => {
  const ARC_CONFIG = arcYml({ apps: { prod: { app: PROD, ...prod }, dev: { app: `${PROD}-dev`, ...dev } } });
  const env = { SLACK_BOT_TOKEN: 'xoxb-1', SLACK_APP_TOKEN: 'xapp-1', ARC_EDITORS: 'U01', ARC_CONFIG, ARC_CHANNELS };
  expect(() => parseConfig(env)).toThrow(message);
});

test('doctor checks that the bot is in each home', async () => {
  const w = await site(await sqlite(), { dev: { home: ['CGENERAL', 'CNOBOT'] } }, { stopped: true });
  const lines: string[] = [];
  await runDoctor(w.env, { verbose: true }, (line) => lines.push(line));
  expect(lines.join('\n')).toMatch(
    /home channel of dev, #general, has the bot in it.*#nobot, .*correct home in arc\.yml/s,
  );
});
