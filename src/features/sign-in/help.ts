import { createHash } from 'node:crypto';
import { SignInNeeded } from '../../google/error.js';
import type { SignInHelp } from '../../runtime/services.js';
import { whoStoppedSince } from '../../studio/gate/stops.js';
import { say } from '../../ui/answers.js';
import { invitation } from './account.js';
import { sendToDesk, type SignInServices } from './spec.js';

const WHY = {
  waits: 'Sign in within an hour, and this goes on by itself.',
  confirms: 'Nothing was done. Sign in, then press again.',
};

/** What the runtime needs of this feature, for work that meets somebody who is not signed in. */
export function signInHelp(servicesOf: () => SignInServices): SignInHelp {
  return {
    // It waits a moment, because a request that met the same end asks in its own thread, which is the better place.
    ask(person, grant, about) {
      const { mail, timing } = servicesOf();
      return sendToDesk(mail, `ended-${grant}`, { kind: 'grantEnded', person, grant, about }, timing.recheckMs);
    },
    async offer(person, why, asker) {
      const services = servicesOf();
      const { grants } = services.google;
      return grants ? invitation(services, grants, { person, asker, why: WHY[why] }) : say(WHY[why]);
    },
    async mayGoOn({ id, by, since, wish }) {
      const { google, store, timing } = servicesOf();
      const standing = await google.grants?.standing(by.id);
      if (!standing || (await whoStoppedSince(store, { by, at: since }))) return false;
      if (standing.state !== 'active') throw new SignInNeeded(by.id);
      const key = `goes-on:${standing.grant}:${createHash('sha256').update(wish).digest('hex').slice(0, 20)}`;
      return (await store.claim(key, id, timing.signInWaitMs)) === id;
    },
  };
}
