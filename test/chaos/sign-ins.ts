import { setTimeout as sleep } from 'node:timers/promises';
import type { Fleet } from './fleet.js';
import type { Random } from './random.js';
import type { Stage } from './stage.js';

/** The bot never calls it, and browsers' visits go straight to a replica. */
const PUBLIC_URL = 'https://arc.example.test';
/** Somebody whose grant has ended, and who has no work that notices, signs in by themselves after this long. */
const UNASKED_MS = 8_000;

export function personalSettings({ google }: Stage) {
  google.signIn.redirectUris = [`${PUBLIC_URL}/google/callback`];
  return {
    ARC_IDENTITY: 'personal',
    GOOGLE_CLIENT_ID: google.signIn.clientId,
    GOOGLE_CLIENT_SECRET: google.signIn.clientSecret,
    GOOGLE_OAUTH_URL: google.url,
    ARC_SECRET_KEY: Buffer.alloc(32, 7).toString('base64'),
    ARC_PUBLIC_URL: PUBLIC_URL,
  };
}

export function emailOf({ slack }: Stage, user: string): string {
  return `${slack.people.get(user)!.name.toLowerCase()}@example.com`;
}

/** Follows a link, and comes back to whichever replica is up. Resolves to whether that signed the person in. */
async function follow(stage: Stage, fleet: Fleet, user: string, link: string, random: Random): Promise<boolean> {
  const { search } = new URL(await stage.google.signIn.consent(link, emailOf(stage, user)));
  const port = await stage.eventually(() => random.shuffled(fleet.replicas).find((replica) => replica.port)?.port);
  if (!port) return false;
  return fetch(`http://127.0.0.1:${port}/google/callback${search}`, { signal: AbortSignal.timeout(20_000) })
    .then(async (response) => (await response.text()).includes('You are signed in'))
    .catch(() => false);
}

/** One person, who signs in when the bot asks them to. Nobody is signed in at first. */
export async function keepSignedIn(stage: Stage, fleet: Fleet, user: string, random: Random, goesOn: () => boolean) {
  const { slack, signedIn, work } = stage;
  const tried = new Set<string>();
  const newLink = () =>
    [...slack.ephemerals(user), ...slack.history(slack.dm(user))]
      .flatMap(({ buttons }) => buttons.flatMap(({ label, url }) => (label === 'Sign in with Google' ? url! : [])))
      .findLast((url) => !tried.has(url));
  for (let mustAsk = false; goesOn(); await sleep(200)) {
    if (signedIn.has(user)) continue;
    // A sign-in may have worked although its page never came.
    const since = slack.ephemerals(user).at(-1)?.ts ?? '';
    const isToldSo = () =>
      slack.ephemerals(user).some(({ ts, text }) => ts > since && text.startsWith('You are signed in'));
    if (mustAsk) await slack.command('/arc login', { user, channel: slack.dm(user) });
    const link = await stage.eventually(() => newLink() ?? (isToldSo() || !goesOn()), UNASKED_MS);
    mustAsk = !link;
    if (typeof link === 'string') {
      tried.add(link);
      const isDone = await follow(stage, fleet, user, link, random);
      work.add(isDone ? 'sign-ins' : 'sign-ins that had to be repeated');
      if (isDone) signedIn.add(user);
      mustAsk = !isDone;
    } else if (!link) {
      work.add('links asked for with /arc login');
    } else if (stage.google.signIn.accounts.hasGrant(emailOf(stage, user))) {
      signedIn.add(user);
    }
  }
}

/** Ends people's grants in each of Google's ways, and now and then every access token. */
export async function revokeGrants(stage: Stage, random: Random, goesOn: () => boolean): Promise<void> {
  const { accounts } = stage.google.signIn;
  while (stage.plan.personal && stage.plays('revocations') && goesOn()) {
    const [user] = random.shuffled([...stage.signedIn].filter((each) => stage.deciding.of(each) === 0));
    if (random.chance(0.2)) {
      accounts.expireAccessTokens();
      stage.faults.add('all access tokens expired early');
    } else if (user) {
      accounts.revoke(
        emailOf(stage, user),
        random.shuffled(['revoked', 'session-control', 'admin-policy'] as const)[0],
      );
      stage.signedIn.delete(user);
      stage.faults.add('grants ended');
    }
    await sleep(random.between(1_000, 4_000));
  }
}

/** A decision does not wait for a sign-in but has to be made again, so its person keeps their grant meanwhile. */
export async function whileSignedIn<T>(stage: Stage, user: string, decide: () => Promise<T>): Promise<T> {
  const { deciding, signedIn, plan } = stage;
  deciding.add(user);
  try {
    if (plan.personal) await stage.eventually(() => signedIn.has(user));
    return await decide();
  } finally {
    deciding.set(user, deciding.of(user) - 1);
  }
}
