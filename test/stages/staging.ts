import { expect } from 'vitest';
import { cardSupportResources } from '../../src/sandbox/google/card-support.js';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { createDemoScript } from '../../src/sandbox/google/scenes.js';
import type { MessageRef, SeenMessage } from '../../src/sandbox/slack/index.js';
import { arcYml } from '../arc-yml.js';
import { world, type World, type WorldOptions } from '../world.js';

export const PROD = 'projects/prod-project/locations/us/apps/live';
export const DESK = 'agents/front-desk';
export const LINE = 'Send cards that a cash machine has kept to Lost Cards.';

/** The path in prod of what has this path in dev. */
export const inProd = (path: string) => path.replace('/', '/p-');

/** The sandbox's app, with no id in common. */
function prodResources() {
  const json = JSON.stringify(cardSupportResources(PROD));
  return JSON.parse(json.replace(/\b(agents|tools|guardrails)\//g, '$1/p-'));
}

interface Options extends WorldOptions {
  dev?: object;
  prod?: object;
}

/** dev is at home in CGENERAL, and prod is used only in CPROD. UMEMBER may ask on both, and UOTHER only on dev. */
export const staging = (options: Options = {}) => stagingIn(world, options);

export async function stagingIn<W extends World>(
  make: (options: WorldOptions) => Promise<W>,
  { dev: devRules, prod: prodRules, ...options }: Options,
) {
  const apps = {
    dev: {
      app: DEFAULT_APP,
      editors: ['UEDITOR', 'UMEMBER'],
      users: ['UOTHER', 'ULEAD'],
      home: ['CGENERAL'],
      ...devRules,
    },
    prod: {
      app: PROD,
      production: true,
      editors: ['UEDITOR', 'ULEAD'],
      users: ['UMEMBER'],
      channels: ['CPROD'],
      home: ['CPROD'],
      ...prodRules,
    },
  };
  const w = await make({
    ...options,
    stopped: true,
    env: { ARC_APP: '', ARC_EDITORS: '', ARC_CONFIG: arcYml({ apps }), ...options.env },
    google: { script: createDemoScript(0), ...options.google },
  });
  const { slack, google } = w;
  slack.addPerson({ id: 'ULEAD', name: 'Lead' });
  slack.addChannel('CPROD');
  const prod = google.addApp(PROD, 'Card Support Live', prodResources());
  await w.start();

  /** Waits for the private answer that `act` brings about. */
  async function answer(act: () => unknown, user = 'UMEMBER') {
    const seen = new Set(slack.ephemerals(user).map(({ ts, text }) => ts + text));
    const fresh = () => slack.ephemerals(user).findLast(({ ts, text }) => !seen.has(ts + text));
    await act();
    await expect.poll(fresh).toBeDefined();
    return fresh()!;
  }
  const diff = (words = 'dev prod', user = 'UMEMBER', channel = 'CGENERAL') =>
    answer(() => slack.command(`/arc diff ${words}`, { user, channel }), user);
  async function form(comparison: SeenMessage, user = 'UMEMBER') {
    await slack.click(comparison, 'Carry over', user);
    await expect.poll(() => slack.modal(user)).toBeDefined();
    return slack.modal(user)!;
  }
  async function threadIn(channel = 'CPROD', count = 1) {
    await expect.poll(() => slack.history(channel).length).toBe(count);
    return slack.history(channel).at(-1)!;
  }
  return {
    ...w,
    prod,
    answer,
    diff,
    form,
    threadIn,
    submit: (values = {}) => slack.submit(values, 'UMEMBER'),
    fix: (line = LINE) =>
      google.change(DESK, ({ instruction }) => ({ instruction: `${String(instruction)}\n${line}` })),
    changeProd: (path: string, patch: Parameters<typeof google.change>[1]) =>
      google.change(path, patch, undefined, prod),
    /** Compares, and sends the form. */
    async carry(values = {}, user = 'UMEMBER') {
      await form(await diff('dev prod', user), user);
      await slack.submit(values, user);
      return threadIn();
    },
    press: async (thread: MessageRef, label: string, user = 'ULEAD') =>
      slack.click(await w.offering(thread, label), label, user),
  };
}
