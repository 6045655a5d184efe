import { expect } from 'vitest';
import type { MessageRef, SeenMessage } from '../../src/sandbox/slack/index.js';
import { approving } from '../bot/approving.js';
import { addLine, AGENT } from '../bot/changing.js';
import type { World, WorldOptions } from '../world.js';

/** Google's times have milliseconds here, so two things that must be in order are kept apart. */
export const tick = () => new Promise((resolve) => setTimeout(resolve, 3));

export const labelsOf = ({ buttons }: SeenMessage) => buttons.map(({ label }) => label);

export function served({ google: { app } }: Pick<World, 'google'>, id = 'phone-line') {
  const version = String(app.get(`deployments/${id}`)?.appVersion);
  return version.endsWith('/-') ? 'the draft' : app.versions.get(version)?.displayName;
}

/** What a version's callers hear from the front desk. */
export function heard({ google: { app } }: Pick<World, 'google'>) {
  return app.versions.get(String(app.get('deployments/phone-line')?.appVersion))?.resources.get(AGENT)?.instruction;
}

/** The moves of a release, on any world. */
export function releasingIn<W extends World>(w: W) {
  const { slack, google } = w;
  const isRequest = ({ text }: SeenMessage) => /(asks|asked) to release|released (\d|the draft)/.test(text);
  async function edit(line: string, author?: string, path = AGENT) {
    await tick();
    google.change(path, addLine(line), author);
    await tick();
  }
  /** Waits for the next message at the top of a channel, which `act` brings about. */
  async function newThread(act: () => unknown, channel = 'CGENERAL') {
    const before = slack.history(channel).length;
    await act();
    await expect.poll(() => slack.history(channel).length).toBeGreaterThan(before);
    return slack.history(channel).at(-1)!;
  }
  const requestIn = (thread: MessageRef) => slack.replies(thread).findLast(isRequest)!;
  return {
    ...w,
    edit,
    newThread,
    requestIn,
    /** Has Arc make a change for somebody, and waits for its receipt. */
    async change(user = 'UMEMBER', wish = 'change') {
      const thread = w.ask(wish, user);
      await w.offering(thread, 'Undo');
      return thread;
    },
    /** An edit and its release, both in the console. */
    async ship(name: string) {
      await edit(`This is ${name}.`);
      const version = google.saveVersion(name);
      await tick();
      google.deploy('phone-line', version);
      await tick();
      return version;
    },
    async evaluate(options: object = {}) {
      await tick();
      google.addRun({ outcomes: {}, ...options }).finish();
      await tick();
    },
    async request(words = '', user = 'UMEMBER', channel = 'CGENERAL') {
      const thread = await newThread(() => slack.command(`/arc release ${words}`.trim(), { user, channel }), channel);
      await w.offering(thread, 'Withdraw');
      return { thread, request: requestIn(thread) };
    },
    /** Presses Approve on the message as it is now, and gives the reason if there is one. */
    async approve(message: MessageRef, user = 'ULEAD', reason?: string) {
      await slack.click(slack.message(message)!, 'Approve', user);
      if (reason === undefined) return;
      await expect.poll(() => slack.modal(user)).toBeDefined();
      await slack.submit({ words_0: reason }, user);
    },
    async preview(words = '', user = 'UEDITOR') {
      const thread = await newThread(() => slack.command(`/arc rollback ${words}`.trim(), { user }));
      return { thread, preview: await w.offering(thread, 'Cancel') };
    },
    patches: () => w.callsTo('deployments.patch'),
  };
}

/** A production app whose phone line serves “Release 1”. Without `evaluations` it has none, so no reason is asked for. */
export async function releasing(rules = {}, options: WorldOptions & { evaluations?: boolean } = {}) {
  const w = await approving(rules, { ...options, stopped: true, timing: { feedMs: 150, ...options.timing } });
  const { google } = w;
  if (!options.evaluations)
    for (const { name } of google.app.list('evaluations')) google.change(name.slice(google.app.name.length + 1), null);
  const first = google.saveVersion('Release 1');
  google.deploy('phone-line', first);
  await tick();
  await w.start();
  return { ...releasingIn(w), first };
}
export type Releasing = Awaited<ReturnType<typeof releasing>>;

/** Has two requests declined, and waits until the first one's version is tidied away. Older spare ones go before it. */
export async function tidied(w: ReturnType<typeof releasingIn>) {
  const declined = [];
  for (const line of ['Declined.', 'Newest.']) {
    await w.edit(line);
    const { thread, request } = await w.request();
    declined.push([...w.google.app.versions.keys()].at(-1)!);
    await w.slack.click(request, 'Decline');
    await w.shown(thread, 'Declined by');
  }
  await expect.poll(() => w.google.app.versions.has(declined[0])).toBe(false);
}
