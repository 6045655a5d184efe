import type { KnownBlock } from '@slack/types';
import { refreshOpenHome } from '../../conversation/home-entry.js';
import type { Grants } from '../../google/sign-in/grants.js';
import type { LaneContext } from '../../runtime/context.js';
import type { Place } from '../../slack/place.js';
import { say, sayBlocks } from '../../ui/answers.js';
import { markup, plain, section, type Message } from '../../ui/blocks.js';
import { finishSignIn, queryIn } from './finish.js';
import { isFirstToAsk, offerLink } from './link.js';
import { SIGN_IN, type SignInServices } from './spec.js';
import {
  NOT_AN_ADDRESS,
  offerBlocks,
  offerMessage,
  outcomeWords,
  signedInBlocks,
  signOutSentence,
  standingSentence,
} from './view.js';

// What a person sees of their own sign-in, and does about it.

/** Where they stand and, unless they are signed in, a link. `asker` is the lane that asks, and `why` what waits for it. */
export async function invitation(
  services: SignInServices,
  grants: Grants,
  { person, asker, why = '' }: { person: string; asker: string; why?: string },
): Promise<Message> {
  await services.google.recheck(person);
  const standing = await grants.standing(person);
  if (standing.state === 'active') return sayBlocks(standingSentence(standing), signedInBlocks(standing));
  if (standing.state === 'ended') await isFirstToAsk(services, standing.grant, asker);
  return offerMessage(`${standingSentence(standing)} ${why}`.trim(), await offerLink(services, grants, person));
}

/** For App Home: one part of the page, or none with one shared identity. */
export async function accountParts(lane: LaneContext, person: string): Promise<KnownBlock[][]> {
  const { services } = lane.part(SIGN_IN);
  const { grants } = services.google;
  if (!grants) return [];
  const standing = await grants.standing(person);
  const heading = section(markup('*Your Google account*'));
  if (standing.state === 'active') return [[heading, ...signedInBlocks(standing)]];
  const offer = await offerLink(services, grants, person);
  return [[heading, section(plain(standingSentence(standing))), ...offerBlocks(offer)]];
}

export async function takePasted(lane: LaneContext, grants: Grants, person: string, pasted: string): Promise<Message> {
  const query = queryIn(pasted);
  if (!query) return say(NOT_AN_ADDRESS);
  const { title, advice } = outcomeWords(await finishSignIn(lane.part(SIGN_IN).services, grants, query, person));
  return say(`${title}. ${advice}`);
}

export async function logOut(services: SignInServices, grants: Grants, person: string): Promise<Message> {
  const outcome = await grants.signOut(person);
  if (outcome !== 'none') services.audit({ kind: 'sign-out', user: person, outcome });
  await refreshOpenHome(services, person);
  return say(signOutSentence(outcome));
}

export async function signOutDeactivated({ google, audit }: SignInServices, person: string): Promise<void> {
  const outcome = (await google.grants?.signOut(person)) ?? 'none';
  if (outcome !== 'none') audit({ kind: 'sign-out', user: person, outcome: `deactivated-${outcome}` });
}

/** Slack may not announce every deactivation, so work that goes on by itself asks. A failed look-up stops nothing. */
export async function checkStillHere(services: SignInServices, person: string): Promise<void> {
  const profile = await services.directory.profile(person).catch(() => undefined);
  if (profile?.isDeactivated) await signOutDeactivated(services, person);
}

/** However much work is parked, its person gets one message. */
export async function tellOfEnding(
  lane: LaneContext,
  { person, grant, about }: { person: string; grant: string; about?: Place },
): Promise<void> {
  const { services } = lane.part(SIGN_IN);
  const { grants } = services.google;
  const standing = await grants?.standing(person);
  if (!grants || standing?.state !== 'ended' || standing.grant !== grant) return;
  if (!(await isFirstToAsk(services, grant, lane.name))) return;
  const why = 'What the bot was following for you waits, and goes on when you sign in again.';
  const link = await invitation(services, grants, { person, asker: lane.name, why });
  await lane.whisper({ channel: '', ...about, user: person, actedAt: undefined }, link);
}
