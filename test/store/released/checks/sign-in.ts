import { expect } from 'vitest';
import { linkIn } from '../../../sign-in/personal.js';
import { EDITOR, MEMBER, type SIGN_IN_STATES } from '../states/sign-in.js';
import type { Upgrade } from '../upgrade.js';
import { expectOneItem, expectUndoToWork, heard, posts, type Checks } from './outcomes.js';

const senders = (w: Upgrade) => w.google.turns.map(({ request }) => request.caller);

/** With the latest link that the release gave in private. */
const signIn = (w: Upgrade) => w.signIn(w.whispered.map(linkIn).findLast(Boolean), EDITOR);

async function signInAnew(w: Upgrade) {
  const before = w.slack.ephemerals().length;
  const link = () => w.slack.ephemerals().slice(before).map(linkIn).find(Boolean);
  await w.slack.command('/arc login');
  await expect.poll(link).toBeDefined();
  await w.signIn(link(), EDITOR);
}

export const SIGN_IN_CHECKS: Checks<typeof SIGN_IN_STATES> = {
  'signed-in': {
    async 'a request and an Undo run under the stored grant'(w) {
      await w.finished(w.ask('hello'));
      await expectUndoToWork(w);
      expect(new Set(w.google.calls.map(({ caller }) => caller))).toEqual(new Set([EDITOR]));
    },
    async '/arc logout revokes it'(w) {
      await w.slack.command('/arc logout');
      await expect.poll(() => w.google.signIn.accounts.hasGrant(EDITOR)).toBe(false);
    },
  },
  'sign-in-link': {
    async 'it works, once'(w) {
      await signIn(w);
      await w.finished(w.ask('hello'));
      expect(senders(w)).toEqual([EDITOR]);
      await expect(signIn(w)).rejects.toThrow('was not signed in');
    },
  },
  'request-awaits-sign-in': {
    async 'the requests run in order after the sign-in'(w) {
      expect(w.sent()).toEqual([]);
      await signIn(w);
      await w.finished(w.thread, 2);
      expect([w.sent(), senders(w)]).toEqual([
        ['first', 'second'],
        [EDITOR, EDITOR],
      ]);
    },
  },
  'chore-awaits-sign-in': {
    async 'the run is reported after the sign-in, which is not asked for again'(w) {
      w.google.lastJob.finish();
      await w.signIn(linkIn(w.slack.history('DEDITOR').at(-1)), EDITOR);
      await w.shown(w.thread, /4 of 5 passed.*Result: SUCCEEDED/s);
      expect(posts(w, 'DEDITOR', 'was revoked')).toHaveLength(1);
      expect(senders(w)).toEqual([EDITOR, EDITOR]);
    },
  },
  'cancel-awaits-sign-in': {
    async 'the turn is cancelled after the sign-in'(w) {
      await signIn(w);
      await expect.poll(() => w.google.turns[0].outcome).toBe('CANCELLED');
    },
  },
  'feed-awaits-sign-in': {
    async 'it catches up after the sign-in'(w) {
      await signInAnew(w);
      await expectOneItem(w, 'Updated guardrail');
      await heard(w, 'It can again', 'CFEED');
    },
  },
  'own-session-offer': {
    async 'it can be taken up'(w) {
      await w.press('Ask in my own session');
      await w.finished(await heard(w, 'in a session of their own'));
      expect(w.sent()[1]).toMatch(/You said: hello.*and me\?$/s);
      expect(senders(w)).toEqual([MEMBER, EDITOR]);
    },
  },
};
