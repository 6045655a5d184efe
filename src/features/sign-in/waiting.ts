import { noticeAbout } from '../../conversation/quotes.js';
import { messageOf, type JoinBody, type Request } from '../../conversation/request.js';
import type { Thread } from '../../conversation/thread.js';
import type { Turn } from '../../conversation/turn.js';
import { personOf } from '../../google/accounts.js';
import { SignInNeeded } from '../../google/error.js';
import type { Chore } from '../../runtime/context.js';
import { refusalOf } from '../../slack/error.js';
import { plural } from '../../ui/blocks.js';
import type { Failure } from '../../ui/failure.js';
import { verdictOf } from '../approvals/index.js';
import { invitation } from './account.js';
import { queryIn } from './finish.js';
import { sendToDesk, SIGN_IN, type Prompt, type Waiting } from './spec.js';

// A request whose author is not signed in steps aside, so that it holds up nobody else, and comes back when they are.

const WHY: Record<Prompt['why'], string> = {
  request: 'Your request waits for up to an hour, and runs as soon as you have signed in.',
  answer: 'Sign in again, and the bot fetches the rest of Arc’s answer.',
  cancel: 'Arc could not be stopped without it. Sign in, and the bot cancels the turn if it still runs.',
  card: 'The card is still open: sign in, then answer it again.',
  lent: 'An editor has decided your card, which can go on only under your account. Sign in, and ask them to decide again.',
};

/** Those that Stop or a deletion has taken away are passed over. */
function waitingIn(thread: Thread): (Waiting & { request: Request })[] {
  return thread.part(SIGN_IN).state.waiting.flatMap((waiting) => {
    const request = thread.aside.find(({ id }) => id === waiting.id);
    return request ? [{ ...waiting, request }] : [];
  });
}

/** `at` is when the person acted, if it was they. */
function prompt(
  thread: Thread,
  person: string,
  why: Prompt['why'],
  { channel, at }: { channel: string; at?: number },
): void {
  const { state } = thread.part(SIGN_IN);
  if (!state.prompts.some((each) => each.person === person)) state.prompts.push({ person, why, channel, at });
}

function wait(thread: Thread, person: string, why: Prompt['why'], request: Request): void {
  const { state, services } = thread.part(SIGN_IN);
  const others = state.waiting.filter(({ id }) => thread.aside.some((each) => each.id === id));
  const since = Date.now();
  const hasLink = others.some((each) => each.person === person && since - each.since < services.timing.signInLinkMs);
  if (!hasLink) prompt(thread, person, why, request);
  state.waiting = [...others, { id: thread.stepAside(request), person, since }];
  thread.audit({ kind: 'request', user: person, outcome: 'awaits sign-in' });
}

/** Keeps back a request whose author is not signed in. */
export async function screen(thread: Thread, request: Request): Promise<() => boolean> {
  const { google, mail } = thread.part(SIGN_IN).services;
  const person = personOf(request.principal);
  if (!person || !google.grants) return () => false;
  const { content, ts } = messageOf(request) ?? {};
  // People also paste the address as a message. It is no request, and its code is none of Arc's business.
  if (content?.text.includes('/google/callback?') && queryIn(content.text)) {
    const entry = { kind: 'pastedAddress', user: person, channel: request.channel, address: content.text } as const;
    await sendToDesk(mail, `pasted-${ts ?? thread.root}`, entry);
    return () => true;
  }
  const isSignedIn = (await google.grants.standing(person)).state === 'active';
  return () => {
    if (verdictOf(thread, request)) {
      if (isSignedIn) return false;
      // A card that waited for one editor's sign-in would keep out all the others.
      thread.dropped(request);
      prompt(thread, person, 'card', request);
      return true;
    }
    // It must not overtake earlier ones that are about to come back.
    if (isSignedIn && !waitingIn(thread).some((each) => each.person === person)) return false;
    wait(thread, person, thread.part(SIGN_IN).own(request) ? 'cancel' : 'request', request);
    return true;
  };
}

/** A turn found that its grant has ended. Nothing that may have reached Arc is sent again. */
export function waitAfter(thread: Thread, turn: Turn, failure: Failure): Failure | undefined {
  const person = personOf(turn.principal);
  if (!person || failure.source !== 'google' || failure.fault.status !== 'SIGN_IN') return undefined;
  const { request, principal } = turn;
  if (turn.delivery !== 'unsent') {
    const doubt = turn.delivery === 'doubtful' ? { sentTail: turn.sentTail } : undefined;
    const body: JoinBody = { kind: 'join', baseline: turn.baseline, doubt };
    wait(thread, person, 'answer', { ...request, principal, body, id: undefined });
    return { source: 'bot', reason: doubt ? 'SIGNED_OUT_IN_DOUBT' : 'SIGNED_OUT_MIDWAY' };
  }
  if (verdictOf(thread, request)) {
    const isLent = person !== request.by.id;
    if (isLent) prompt(thread, person, 'lent', { channel: thread.place.channel });
    else prompt(thread, person, 'card', request);
    return { source: 'bot', reason: isLent ? 'ASKER_SIGNED_OUT' : 'DECIDER_SIGNED_OUT' };
  }
  wait(thread, person, 'request', request);
  return { source: 'bot', reason: 'AWAITS_SIGN_IN' };
}

/** Only a session's latest answer can be fetched, so one that still waits is given up when the next turn begins. */
export function giveUpAnswers(thread: Thread): void {
  const joins = waitingIn(thread).filter(({ request }) => request.body.kind === 'join');
  if (joins.length > 0) thread.withdraw((request) => joins.some((each) => each.request === request));
}

async function givePrompt(thread: Thread, due: Prompt): Promise<void> {
  const { state, services } = thread.part(SIGN_IN);
  const { grants } = services.google;
  const { person, why, channel, at } = due;
  if (grants && (await grants.standing(person)).state !== 'active') {
    const message = await invitation(services, grants, { person, asker: thread.name, why: WHY[why] });
    await thread.whisper(thread.audienceOf({ by: { id: person }, channel, at }), message).catch((error: unknown) => {
      if (!refusalOf(error)) throw error;
      thread.log.warn({ err: error, user: person }, 'a sign-in link could not be given');
    });
  }
  state.prompts = state.prompts.filter((each) => each !== due);
}

/** Resolves to whether the person's requests are back. After a change of ARC_IDENTITY they come back to fail. */
async function comeBack(thread: Thread, person: string): Promise<boolean> {
  const standing = await thread.part(SIGN_IN).services.google.grants?.standing(person);
  if (standing && standing.state !== 'active') return false;
  for (const each of waitingIn(thread)) if (each.person === person) thread.bringBack(each.request);
  return true;
}

async function expire(thread: Thread, { person, id }: Waiting): Promise<void> {
  const request = (await comeBack(thread, person)) ? undefined : thread.aside.find((each) => each.id === id);
  if (!request) return;
  thread.withdraw((each) => each === request);
  thread.dropped(request);
  // Nobody typed these, and their reply has said what may not happen.
  if (request.body.kind === 'join' || thread.part(SIGN_IN).own(request)) return;
  noticeAbout(
    thread,
    request,
    (what) =>
      `⚠️ Not sent to Arc, because its Google sign-in did not come within an hour: ${what}. Sign in with /arc login, and ask again.`,
  );
}

export function waitingChores(thread: Thread): Chore[] {
  const { state, services } = thread.part(SIGN_IN);
  const waiting = waitingIn(thread);
  const returning = (person: string): Chore => ({
    key: `sign-in of ${person}`,
    async run() {
      if (!(await comeBack(thread, person))) throw new SignInNeeded(person);
    },
  });
  return [
    ...state.prompts.map((due) => ({ key: `link for ${due.person}`, run: () => givePrompt(thread, due) })),
    ...[...new Set(waiting.map(({ person }) => person))].map(returning),
    ...waiting.map((each) => ({
      key: `sign-in wait ${each.id}`,
      dueAt: each.since + services.timing.signInWaitMs,
      run: () => expire(thread, each),
    })),
  ];
}

export function waitingStatus(thread: Thread): string | undefined {
  const { length } = waitingIn(thread);
  return length > 0 ? `${plural(length, 'request')} waiting for a Google sign-in.` : undefined;
}
