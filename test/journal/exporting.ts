import { expect } from 'vitest';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { openStore } from '../../src/store/open.js';
import { arcYml } from '../arc-yml.js';
import { DAY_MS, later } from '../clock.js';
import type { World } from '../world.js';

export const ALL = 'All 400 days';
export const JOURNAL = `journal:T1::${DEFAULT_APP}`;

export const settings = (production: boolean, editors = ['UEDITOR'], users = ['UMEMBER']) => ({
  ARC_APP: '',
  ARC_EDITORS: '',
  ARC_CONFIG: arcYml({ apps: { prod: { app: DEFAULT_APP, production, editors, users } } }),
});

/** Resolves to the private answer that `act` leads to. */
export async function answerTo(w: World, user: string, act: () => Promise<unknown>) {
  const shown = () => JSON.stringify(w.slack.ephemerals(user));
  const before = shown();
  await act();
  await expect.poll(shown).not.toBe(before);
  return w.slack.ephemerals(user).at(-1)!;
}

export async function periods(w: World, user = 'UEDITOR') {
  const list = await answerTo(w, user, () => w.slack.command('/arc changes', { user }));
  return answerTo(w, user, () => w.slack.click(list, 'Export', user));
}

export async function lastFile(w: World, user = 'UEDITOR') {
  await expect.poll(() => w.slack.history(w.slack.dm(user)).at(-1)?.files).toHaveLength(1);
  const messages = w.slack.history(w.slack.dm(user));
  const file = messages.at(-1)!.files[0]!;
  const text = file.bytes.toString();
  const [header = [], ...lines] = text
    .slice(1, -2)
    .split('\r\n')
    .map((line) => [...line.matchAll(/"((?:[^"]|"")*)"|\d+/g)].map(([all, quoted]) => quoted ?? all));
  const all = lines.map((cells) => Object.fromEntries(header.map((name, index) => [name, cells[index]])));
  return {
    name: file.name,
    intro: messages.at(-2)!.text,
    text,
    rows: all.filter(({ Kind }) => Kind !== 'gap'),
    gaps: all.filter(({ Kind }) => Kind === 'gap').map(({ Event }) => Event),
  };
}

export async function exported(w: World, period = ALL, user = 'UEDITOR') {
  const asking = await periods(w, user);
  expect((await answerTo(w, user, () => w.slack.click(asking, period, user))).text).toContain('is in your DM');
  return lastFile(w, user);
}

/** Stops the bot once the journal has all that was sent to it. */
export async function settle(w: World) {
  for (let isIdle = false; !isIdle;) {
    await new Promise((resolve) => setTimeout(resolve, 300));
    await w.stop();
    const store = await openStore({ dataDir: w.env.ARC_DATA_DIR, onError: () => undefined });
    isIdle = (await store.inbox.list(JOURNAL).finally(() => store.close())).length === 0;
    if (!isIdle) await w.start();
  }
}

/** So much later that only the journal can know: the ledger has expired, and Google lists nothing. */
export async function muchLater(w: World, days = 130) {
  await settle(w);
  w.google.app.changelogs.length = 0;
  later(days * DAY_MS);
  await w.start();
}
