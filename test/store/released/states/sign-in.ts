import type { State } from '../recording.js';
import type { Release } from '../release.js';
import { answered, begin, offer, watch } from './moves.js';
import { lane } from './patterns.js';

export const EDITOR = 'editor@example.com';
export const MEMBER = 'member@example.com';

const env = { ARC_IDENTITY: 'personal', ARC_SECRET_KEY: Buffer.alloc(32, 1).toString('base64') };

const signIn = (release: Release) => release.signIn('UEDITOR', EDITOR);
const revoke = (release: Release) => release.meanwhile('revoke the editor’s grant');

/** Where everybody signs in with their own Google account. */
export const SIGN_IN_STATES = {
  'signed-in': {
    env,
    async reach(release) {
      await signIn(release);
      await offer(release, 'change', 'Undo');
    },
    holds: { 2: [/account:UEDITOR/, /account-user:/, /token:/, /signed-in/] },
  },
  'sign-in-link': {
    env,
    async reach(release) {
      await release.slack.command('/arc login');
      await release.told('UEDITOR', 'Sign in with Google');
    },
    holds: { 2: [/sign-in-link:/] },
  },
  'request-awaits-sign-in': {
    env,
    async reach(release) {
      const thread = release.ask('first');
      await release.told('UEDITOR', 'Your request waits');
      release.say({ text: 'second', thread });
    },
    holds: { 2: [/"aside":\[\{.*first".*"second"/, /"waiting":\[\{/] },
  },
  'chore-awaits-sign-in': {
    env,
    async reach(release) {
      await signIn(release);
      await release.shown(release.ask('evaluate'), 'Evaluation run');
      revoke(release);
      await release.heard('was revoked', 'DEDITOR');
    },
    holds: { 2: [/parked:UEDITOR/, /"watches":\[\{/, /sign-in-asked:/] },
  },
  'cancel-awaits-sign-in': {
    env,
    async reach(release) {
      await signIn(release);
      const thread = await begin(release);
      revoke(release);
      await release.press(thread, 'Stop');
      await release.told('UEDITOR', 'cancels the turn');
    },
    holds: { 2: [/"kind":"lateCancel"/] },
  },
  'feed-awaits-sign-in': {
    env,
    async reach(release) {
      await signIn(release);
      await watch(release);
      await release.feedLooked();
      revoke(release);
      release.meanwhile('edit the guardrail');
      await release.heard('not signed in', 'CFEED');
    },
    holds: { 2: [/parked:UEDITOR.*feed:/, lane('watch', /"type":"trouble"/)] },
  },
  'own-session-offer': {
    env,
    async reach(release) {
      release.meanwhile('keep sessions private');
      await signIn(release);
      await release.signIn('UMEMBER', MEMBER);
      const thread = await answered(release, 'hello', 'UMEMBER');
      // Refused here, so that it is not recorded as a write.
      void release.spoil('streamChatAiAssistant', { error: 'PERMISSION_DENIED' });
      release.say({ text: '@Arc and me?', thread });
      await release.told('UEDITOR', 'a session of your own');
    },
    holds: { 2: [/"type":"ownSession"/, /"holder":/] },
  },
} satisfies Record<string, State>;
