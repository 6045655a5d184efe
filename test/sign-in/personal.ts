import { expect } from 'vitest';
import type { SeenMessage } from '../../src/sandbox/slack/index.js';
import { buildManifest } from '../../src/slack/manifest.js';
import { world, type WorldOptions } from '../world.js';

export const KEY = Buffer.alloc(32, 1).toString('base64');
export const EMAILS: Record<string, string> = {
  UEDITOR: 'editor@example.com',
  UMEMBER: 'member@example.com',
  UOTHER: 'colleague@example.com',
};

export function linkIn(shown: Pick<SeenMessage, 'buttons'> | undefined) {
  return shown?.buttons.find((button) => button.label === 'Sign in with Google')?.url;
}

/** A world in which everybody signs in. The people in `signedIn` have done so. */
export async function personal({ signedIn = [], ...options }: WorldOptions & { signedIn?: string[] } = {}) {
  const manifest = buildManifest({ personal: true });
  const w = await world({
    ...options,
    stopped: true,
    slack: {
      scopes: manifest.oauth_config.scopes.bot,
      events: manifest.settings.event_subscriptions.bot_events,
      ...options.slack,
    },
  });
  const { slack, google } = w;
  // GOOGLE_ACCESS_TOKEN stays set, so that a fallback to it would work, and show.
  Object.assign(w.env, {
    ARC_IDENTITY: 'personal',
    GOOGLE_CLIENT_ID: google.signIn.clientId,
    GOOGLE_CLIENT_SECRET: google.signIn.clientSecret,
    GOOGLE_OAUTH_URL: google.url,
    ARC_SECRET_KEY: KEY,
    // Only its path and query are used: `visit` goes to the bot's own port.
    ARC_PUBLIC_URL: 'https://arc.example.test',
    METRICS_PORT: '0',
    ...options.env,
  });
  google.signIn.redirectUris = ['https://arc.example.test/google/callback', 'http://127.0.0.1:53917/google/callback'];
  if (!options.stopped) await w.start();

  const links = (user: string) => slack.ephemerals(user).flatMap((message) => linkIn(message) ?? []);
  /** Asks for a link with /arc login. */
  async function newLink(user = 'UEDITOR') {
    const before = links(user).length;
    await slack.command('/arc login', { user });
    await expect.poll(() => links(user).length).toBeGreaterThan(before);
    return links(user).at(-1)!;
  }
  /** Follows Google's redirect, and resolves to the page. */
  async function visit(address: string) {
    const { pathname, search } = new URL(address);
    return (await w.get(pathname + search)).text();
  }
  async function signIn(user = 'UEDITOR', link?: string) {
    const address = await google.signIn.consent(link ?? (await newLink(user)), EMAILS[user]!);
    expect(await visit(address)).toContain('You are signed in');
  }
  for (const user of signedIn) await signIn(user);

  return {
    ...w,
    /** With a public address, /metrics is on a port of its own. */
    get(path: string) {
      const { metricsPort } = w.logs.findLast(({ message }) => message === 'ready') ?? {};
      return path === '/metrics' ? fetch(`http://127.0.0.1:${metricsPort}${path}`) : w.get(path);
    },
    links,
    newLink,
    visit,
    signIn,
    /** Whose tokens the calls of these methods carried, or of all. */
    callers: (...methods: string[]) => [
      ...new Set(
        google.calls
          .filter(({ method }) => methods.length === 0 || methods.includes(method))
          .map((call) => call.caller),
      ),
    ],
  };
}

export type Personal = Awaited<ReturnType<typeof personal>>;
