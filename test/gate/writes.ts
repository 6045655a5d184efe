import { expect } from 'vitest';
import type { Call } from '../../src/sandbox/google/index.js';
import type { MessageRef } from '../../src/sandbox/slack/index.js';
import { approving } from '../bot/approving.js';
import { previewed } from '../bot/changing.js';

/** A production app whose editors are a group, so that one can lose that right while the bot runs. */
export async function production() {
  const w = await approving({ editors: ['SEDITORS'] }, { stopped: true, timing: { lookupCacheMs: 0 } });
  w.slack.setUserGroup('SEDITORS', ['UEDITOR', 'ULEAD']);
  w.google.deploy('phone-line', w.google.saveVersion('Release 1'));
  await w.start();
  return w;
}
export type Production = Awaited<ReturnType<typeof production>>;

/** A write of UEDITOR's, one step before they ask for it. */
export interface Prepared {
  thread?: MessageRef;
  ask: () => unknown;
}

export interface Scene {
  prepare(w: Production): Promise<Prepared>;
  /** A call that comes after the person's word and before the write. */
  isBefore: (call: Call) => boolean;
  is: (call: Call) => boolean;
  /** What is said once it has taken effect. */
  done: string | RegExp;
}

const calling = (method: Call['method']) => (call: Call) => call.method === method;
const saying = (text: string) => (call: Call) =>
  call.method === 'runSession' && JSON.stringify(call.body).includes(text);
const locking = (locked: boolean) => (call: Call) => call.method === 'apps.patch' && call.body?.locked === locked;

export const WRITES = {
  'a request': {
    async prepare(w) {
      const thread = w.ask('hello');
      await w.finished(thread);
      return { thread, ask: () => w.slack.say({ text: '@Arc change', thread }) };
    },
    isBefore: calling('changelogs.list'),
    is: (call) => call.body?.message === 'change',
    done: 'Updated agent',
  },
  'an approval': {
    async prepare(w) {
      const thread = w.ask('ask first', 'UMEMBER');
      const card = await w.offering(thread, 'Approve');
      return { thread, ask: () => w.slack.click(card, 'Approve') };
    },
    isBefore: calling('sessions.get'),
    is: (call) => !!call.body?.confirmationResponse,
    done: 'Approved by Editor',
  },
  'a test message': {
    async prepare(w) {
      await w.slack.command('/arc try hello', { user: 'ULEAD' });
      await expect.poll(() => w.slack.history()).toHaveLength(1);
      const [thread] = w.slack.history();
      await w.offering(thread, 'Hand to Arc');
      async function ask() {
        await w.slack.say({ text: '@Arc one moment', thread, user: 'ULEAD' }).acked;
        await w.slack.say({ text: '@Arc I lost my card', thread }).acked;
        await expect.poll(() => w.slack.thread(thread).flatMap(({ reactions }) => reactions)).toHaveLength(1);
      }
      return { thread, ask };
    },
    isBefore: saying('one moment'),
    is: saying('I lost my card'),
    done: 'last four digits',
  },
  'Try it': {
    async prepare(w) {
      const thread = w.ask('change');
      await w.slack.click(await w.offering(thread, 'Try it'), 'Try it');
      await expect.poll(() => w.slack.modal()).toBeDefined();
      return { thread, ask: () => w.slack.submit({ words_0: 'I lost my card' }) };
    },
    isBefore: calling('deployments.list'),
    is: (call) => saying('I lost my card')(call) && !JSON.stringify(call.body).includes('deployments/'),
    done: 'last four digits',
  },
  'an Undo': {
    async prepare(w) {
      const { thread, preview } = await previewed(w);
      return { thread, ask: () => w.slack.click(preview, 'Restore') };
    },
    isBefore: calling('versions.get'),
    is: calling('versions.restore'),
    done: 'Restored by Editor',
  },
  'a Roll back': {
    async prepare(w) {
      const thread = w.ask('deploy');
      await w.slack.click(await w.offering(thread, 'Roll back'), 'Roll back');
      const preview = await w.offering(thread, 'Cancel');
      return { thread, ask: () => w.slack.click(preview, 'Roll back') };
    },
    isBefore: calling('deployments.get'),
    is: calling('deployments.patch'),
    done: 'Rolled back by Editor',
  },
  'the lock': {
    prepare: (w) => Promise.resolve({ ask: () => w.slack.command('/arc freeze') }),
    isBefore: calling('apps.get'),
    is: locking(true),
    done: 'Questions still work',
  },
  'the lock’s lifting': {
    async prepare(w) {
      await w.slack.command('/arc freeze', { user: 'ULEAD' });
      await expect.poll(() => w.audit('freeze')).toHaveLength(1);
      return { ask: () => w.slack.command('/arc unfreeze') };
    },
    isBefore: calling('apps.get'),
    is: locking(false),
    done: 'It can be changed again',
  },
} satisfies Record<string, Scene>;
