import { z } from 'zod';
import { GoogleError, lastingAdvice, type Fault } from '../google/error.js';
import { explainCode } from '../google/refusals.js';
import { grantFor } from '../google/roles.js';
import { oneLine } from './blocks.js';
import { exposedSentence, exposureSchema, type Exposure } from './exposure.js';
import { freezeSchema, frozenSentence, type Freeze } from './freeze.js';

export const faultSchema = z.looseObject({
  status: z.string(),
  detail: z.string().optional(),
  reason: z.string().optional(),
}) as z.ZodType<Fault>;

const ownReason = z.enum([
  'EMPTY_TURN',
  'IN_DOUBT',
  'LOST_CONTACT',
  'CARD_GONE',
  'BUSY',
  'CANNOT_POST',
  'APP_REMOVED',
  'BOT_ERROR',
  'ABANDONED',
  'TOO_LATE',
  'NO_SESSION',
  'SESSION_TOO_LARGE',
  'NOT_ALLOWED',
  'AWAITS_SIGN_IN',
  'SIGNED_OUT_MIDWAY',
  'SIGNED_OUT_IN_DOUBT',
  'ASKER_SIGNED_OUT',
  'DECIDER_SIGNED_OUT',
  'OTHERS_SESSION',
  'MOVED',
  'UNDO_IN_THE_WAY',
  'FROZEN',
  'NOT_SECOND_PERSON',
  'NOT_A_RELEASE',
  'DRAFT_IS_LIVE',
  'STOPPED',
  'OVERRIDDEN',
]);
export type OwnReason = z.output<typeof ownReason>;

/** Why something did not work: what Google said, or what the bot found itself. */
export const failureSchema = z.discriminatedUnion('source', [
  z.object({ source: z.literal('google'), fault: faultSchema }),
  z.object({
    source: z.literal('bot'),
    reason: ownReason,
    detail: z.string().optional(),
    freeze: freezeSchema.optional(),
    exposure: exposureSchema.optional(),
  }),
]);
export type Failure = z.output<typeof failureSchema>;

/** A failure that the bot found itself. `detail` is Google's words, where some led to it, and `freeze` the one in its way. */
export class OwnFailure extends Error {
  override readonly name = 'OwnFailure';

  constructor(
    readonly reason: OwnReason,
    readonly detail?: string,
    readonly freeze?: Freeze,
    readonly exposure?: Exposure,
  ) {
    super(reason);
  }
}

export function failureOf(error: unknown): Failure {
  if (error instanceof GoogleError) return { source: 'google', fault: error.fault };
  if (error instanceof OwnFailure)
    return {
      source: 'bot',
      reason: error.reason,
      detail: error.detail,
      freeze: error.freeze,
      exposure: error.exposure,
    };
  return { source: 'bot', reason: 'BOT_ERROR' };
}

export function hasReason(failure: Failure | undefined, ...reasons: OwnReason[]): boolean {
  return failure?.source === 'bot' && reasons.includes(failure.reason);
}

/** Nobody knows whether Arc got the request. */
export function isInDoubt(failure: Failure): boolean {
  return hasReason(failure, 'IN_DOUBT', 'SIGNED_OUT_IN_DOUBT');
}

/** Everybody in the thread reads this, so it speaks of the person and not to them. */
function personDenied({ permission }: Fault, app: string): string {
  const who = 'Google denied this to the account of the person who asked for it';
  if (!permission) return `${who}, and named no permission. Ask a Google Cloud admin about their roles on ${app}.`;
  return `${who}: it lacks ${permission} on ${app}. A Google Cloud admin can grant them ${grantFor(permission, true)}.`;
}

function deniedAdvice(fault: Fault, app: string): string {
  const { detail = '', permission } = fault;
  if (fault.personal) return personDenied(fault, app);
  if (detail.includes('serviceusage')) return explainCode('USER_PROJECT_DENIED', 'bot');
  if (!permission)
    return `Google denied the bot access to ${app}, and named no permission. Ask whoever runs the bot to run arc-slack doctor.`;
  return `Google denied the bot ${permission} on ${app}. Ask a Google Cloud admin to grant the bot's account ${grantFor(permission)}.`;
}

function advice(fault: Fault, app: string): string {
  if (fault.reason === 'too_large') return 'Google’s answer is too large for the bot to read. Look in the console.';
  if (fault.reason === 'unreadable')
    return 'Google answered in a form that the bot cannot read. Look in the console, and tell whoever runs the bot: its log says where.';
  const lasting = lastingAdvice(fault);
  if (lasting) return lasting;
  switch (fault.status) {
    case 'PERMISSION_DENIED':
      return deniedAdvice(fault, app);
    case 'SIGN_IN':
      return 'This needs the Google sign-in of the person who asked for it, which is missing, revoked or expired. Sign in with /arc login.';
    case 'IDENTITY_CHANGED':
      return 'This began before the bot changed whose Google account it works under, so it was not carried on. Ask for it again.';
    case 'CREDENTIALS':
    case 'UNAUTHENTICATED':
      if (fault.personal)
        return 'Google did not accept the sign-in of the person who asked. Use /arc logout, then /arc login.';
      return "The bot's Google credentials are missing or have expired. Ask whoever runs the bot to renew them; arc-slack doctor shows how.";
    case 'NOT_FOUND':
      return `Google could not find the app or this session. Check that ${app} exists, then try again.`;
    case 'RESOURCE_EXHAUSTED':
      return "The project's CX Agent Studio quota is used up. Wait a minute and try again, or ask an admin to raise the quota.";
    case 'INVALID_ARGUMENT':
      return 'Arc did not accept the request. Shorten or rephrase it, or leave out a file, and send it again.';
    case 'FAILED_PRECONDITION':
    case 'ABORTED':
      return 'Arc could not do this now: the app may be locked, or the session in use elsewhere. Check in the console, then try again.';
    case 'UNIMPLEMENTED':
      return 'This method of Arc is not enabled for the project. Ask whoever runs the bot to try the other ARC_TRANSPORT.';
    case 'UNREACHABLE':
      return 'The bot could not reach Google. Try again; if it goes on, ask whoever runs the bot to check its network.';
    case 'CANCELLED':
      return 'Arc was interrupted and could not finish this turn. Ask it to continue.';
    case 'BOT_ERROR':
      return ownAdvice('BOT_ERROR', app);
    default:
      return "Arc failed on Google's side. Try again in a moment.";
  }
}

function ownAdvice(reason: OwnReason, app: string): string {
  switch (reason) {
    case 'EMPTY_TURN':
      return `Arc ended the turn without a word, which usually means that the app is wrong or unreadable. Check that ${app} exists and that the Google account in use can read it (ces.apps.get).`;
    case 'IN_DOUBT':
      return 'This request failed on its way, and the session does not show whether Arc got it. It was not sent again, because Arc might act twice. Check the app before you retry.';
    case 'LOST_CONTACT':
      return 'The bot lost contact with Arc, which may still finish this turn. Look in the console, or ask Arc what it did.';
    case 'CARD_GONE':
      return 'Arc did not take the answer, most likely because it no longer waits on that card. Ask for the change again.';
    case 'TOO_LATE':
      return 'This was held up for over ten minutes, because Slack or the bot was down, or it dates from before a restore of the bot. So it was not sent. Ask for it again if you still want it. If the bot was restored from a backup, it may have been sent before: look at /arc changes first.';
    case 'BUSY':
      return 'The session has been busy with earlier work for an hour, so this request was not sent. Try again later, or start a new thread.';
    case 'CANNOT_POST':
      return 'This request was not sent to Arc, because Slack refused the messages of the bot at the time.';
    case 'APP_REMOVED':
      return `This thread's app, ${app}, is no longer one of the bot's apps. Start a new thread.`;
    case 'BOT_ERROR':
      return 'The bot ran into an error of its own. Try again, and give the reference to whoever runs the bot.';
    case 'ABANDONED':
      return advice({ status: 'CANCELLED' }, app);
    case 'NO_SESSION':
      return advice({ status: 'NOT_FOUND' }, app);
    case 'SESSION_TOO_LARGE':
      return 'This thread’s session has grown too large for the bot to read. A fresh session gets the latest messages of this thread as a recap. The old one stays in the console.';
    case 'UNDO_IN_THE_WAY':
      return 'This request was not sent to Arc: an Undo has been restoring the app for two minutes, and would discard what Arc changed meanwhile. Retry when it is done.';
    case 'AWAITS_SIGN_IN':
      return 'Not sent yet: the Google sign-in of the person who asked has ended. The request waits for that to be renewed, for an hour, and is then answered below.';
    case 'SIGNED_OUT_MIDWAY':
      return 'The Google sign-in of the person who asked ended during this turn, which Arc may still finish. If they sign in within an hour and before the next request, its answer follows below.';
    case 'SIGNED_OUT_IN_DOUBT':
      return 'The Google sign-in of the person who asked ended before the bot could see whether Arc got this request. It was not sent again. If they sign in within an hour and before the next request, the bot checks and answers below.';
    case 'ASKER_SIGNED_OUT':
      return 'This decision was not sent. Google takes it only under the account of the person who asked for the change, who is signed out and has been asked to sign in. Decide again after that.';
    case 'DECIDER_SIGNED_OUT':
      return 'This decision was not sent, because the Google sign-in of the person who made it has ended. Another editor can decide, or they can after signing in.';
    case 'OTHERS_SESSION':
      return 'Not sent: Google does not let this person go on in a session that somebody else began. They can ask in a new thread, which gets a session of its own.';
    case 'MOVED':
      return 'A colleague began this thread’s session first, and Google keeps it to them. So the request that waited is answered in a new thread in this channel.';
    case 'FROZEN':
      return 'The app is frozen.';
    case 'NOT_ALLOWED':
      return 'This was not sent: when its time came, its sender could not be confirmed as allowed to ask for it here.';
    case 'NOT_SECOND_PERSON':
      return 'This approval was not sent: its sender has had a hand in the change, and on a production app a second person must approve.';
    case 'NOT_A_RELEASE':
      return 'This approval was not sent: the card does not say what Arc would deploy. On a production app a deployment moves only by a release. Ask for one with “@Arc release”.';
    case 'DRAFT_IS_LIVE':
      return exposedSentence('unknown');
    case 'STOPPED':
      return 'This was stopped before it was sent.';
    case 'OVERRIDDEN':
      return 'This was not carried out, because a later command has taken its place.';
  }
}

function quoted(detail: string | undefined): string {
  return detail ? ` Google said: “${oneLine(detail, 300)}”` : '';
}

export function explainFault(fault: Fault, app: string): string {
  // The credentials library's words name local files, which are no business of the thread.
  return advice(fault, app) + quoted(fault.status === 'CREDENTIALS' ? undefined : fault.detail);
}

/** A plain sentence that says what to do, then Google's own words. */
export function explain(failure: Failure, app: string): string {
  if (failure.source === 'bot' && failure.freeze) return frozenSentence(failure.freeze);
  if (failure.source === 'bot' && failure.exposure) return exposedSentence(failure.exposure);
  return failure.source === 'google'
    ? explainFault(failure.fault, app)
    : ownAdvice(failure.reason, app) + quoted(failure.detail);
}

export function explainError(error: unknown, app: string): string {
  return explain(failureOf(error), app);
}
