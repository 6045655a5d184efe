import { expect } from 'vitest';
import { DEFAULT_APP, type App, type Call } from '../../src/sandbox/google/index.js';
import { seedDeployments } from '../../src/sandbox/google/scenes/changing.js';
import type { SeenMessage } from '../../src/sandbox/slack/index.js';
import { arcYml } from '../arc-yml.js';
import { DAY_MS } from '../clock.js';
import { world, type World, type WorldOptions } from '../world.js';

export const PROD = 'projects/demo-live/locations/us/apps/card-support';
export const HOUR_MS = 3_600_000;

export const ago = (minutes: number) => Date.now() - minutes * 60_000;
export const reads = (w: World) => w.callsTo('conversations.get').map(({ name }) => name.split('/').at(-1)!);
export const lists = (w: World) => w.callsTo('conversations.list');
export const isRead = ({ method }: Call) => method === 'conversations.get';
/** The calls that a message links to, in its order. */
export const linked = ({ blocks }: SeenMessage) =>
  [...JSON.stringify(blocks).matchAll(/conversation_list&amp;id=([\w-]+)/g)].map(([, id]) => id);

/** #general is dev's home, and #prod is prod's channel. Member listens to prod, and Colleague may only use it. */
export async function stages(options: WorldOptions = {}) {
  const prod = {
    app: PROD,
    production: true,
    users: ['UOTHER'],
    listeners: ['UMEMBER'],
    channels: ['CPROD'],
    home: ['CPROD'],
  };
  const apps = { dev: { app: DEFAULT_APP, home: ['CGENERAL'] }, prod };
  const w = await world({ ...options, env: { ARC_CONFIG: arcYml({ apps }), ...options.env } });
  w.slack.addChannel('CPROD');
  const live = w.google.addApp(PROD, 'Live Support');
  for (const app of w.google.apps.values()) seedDeployments(w.google, app);
  return { ...w, prod: live };
}

export function busyDay(w: World, count: number, app: App = w.google.app) {
  return w.google.callers.traffic(app, { count, from: Date.now() - DAY_MS + HOUR_MS / 4, to: ago(10) });
}

/** Types a command, and resolves to its first private answer. */
export async function answer(w: World, line = '/arc calls', user = 'UEDITOR', channel = 'CGENERAL') {
  const { length } = w.slack.ephemerals(user);
  await w.slack.command(line, { user, channel });
  await expect.poll(() => w.slack.ephemerals(user).length).toBeGreaterThan(length);
  return w.slack.ephemerals(user)[length]!;
}

/** Presses a button of a private message, and resolves to what takes its place. */
export async function press(w: World, message: SeenMessage, label: string) {
  const now = () => w.slack.ephemerals(message.onlyFor).find(({ ts }) => ts === message.ts)!;
  const before = JSON.stringify(now().blocks);
  await w.slack.click(message, label);
  await expect.poll(() => JSON.stringify(now().blocks)).not.toBe(before);
  return now();
}
