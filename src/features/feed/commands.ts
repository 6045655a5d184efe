import { z } from 'zod';
import { watchedIn } from '../../conversation/command-app.js';
import type { Call, Command } from '../../conversation/command.js';
import type { Desk } from '../../conversation/desk.js';
import { lastSegment } from '../../google/names.js';
import type { Answer } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { RecordKind } from '../../runtime/records.js';
import { reach } from '../../studio/app.js';
import { markOf, newestOf } from '../../studio/ledger/changelog.js';
import { INVITE, say } from '../../ui/answers.js';
import { appTitle } from '../../ui/app-label.js';
import { named } from '../../ui/normalise.js';
import { accessToRead, appMeant, namedApp, namesAnApp } from '../apps/index.js';
import { readDigest } from './digest/read.js';
import { renderDigest } from './digest/view.js';
import { watchEntry, watchOf, type WatchEntry } from './mail.js';
import { FEED } from './spec.js';

/** When `unwatch` was last typed, by channel and app, or by channel alone if it named none. */
const UNWATCHED = new RecordKind('unwatched', z.number()).whenDamaged({ news: false });

async function isUnwatchedSince(desk: Desk, app: string, since: number): Promise<boolean> {
  const { records } = desk.part(FEED).services.store;
  const keys = [app, ''].map((each) => `${desk.place.channel}:${each}`);
  const times = await desk.persist(() => Promise.all(keys.map((key) => UNWATCHED.get(records, key))));
  return times.some((at = 0) => at > since);
}

function tellWatch(desk: Desk, app: string, entry: WatchEntry): Promise<void> {
  const { mail } = desk.part(FEED).services;
  return desk.persist(() => mail.send(watchEntry, watchOf(mail, desk.place.channel, app), desk.name, entry));
}

/** Reads once under the person's own credential, so that a watch which could never work is refused at once. */
async function watch(desk: Desk, { visitor, app = visitor.app.name }: Call): Promise<Answer> {
  const { directory } = desk.part(FEED).services;
  const { cause, waitedSince } = visitor;
  if (waitedSince && (await isUnwatchedSince(desk, app, waitedSince)))
    return say('The watch was not set, because /arc unwatch came while it waited for your sign-in.');
  const { appNames } = desk.google(cause.principal);
  directory.forgetChannel(cause.channel);
  if (!(await directory.channel(cause.channel)).botIsIn) return INVITE;
  const [newest] = await Promise.all([newestOf(reach(desk, app, cause.principal)), appNames.load(app)]);
  return tellWatch(desk, app, { kind: 'watch', cause, mark: markOf(newest) });
}

async function unwatch(desk: Desk, { visitor: { cause, isEditor }, app }: Call): Promise<Answer> {
  const { policy, directory, store, timing } = desk.part(FEED).services;
  // A watch may still be waiting for its setter's sign-in.
  if (app || isEditor)
    await desk.persist(() =>
      UNWATCHED.set(store.records, `${desk.place.channel}:${app ?? ''}`, cause.at, timing.signInWaitMs),
    );
  const watched = await watchedIn(desk);
  if (app && watched.includes(app)) {
    await tellWatch(desk, app, { kind: 'unwatch', cause });
    // The channel is told, where the bot still can.
    return (await directory.channel(cause.channel)).botIsIn ? undefined : say('The watch has ended.');
  }
  const names = watched.map((each) => policy.app(each).shortName ?? lastSegment(each)).join(', ');
  if (app) return say(`This channel does not follow ${appTitle(desk.labelOf(app, cause.principal))}.`);
  return say(names ? `This channel follows several apps. Name one: ${names}.` : 'This channel follows no app.');
}

async function digest(desk: Desk, { visitor, app = visitor.app.name }: Call): Promise<Answer> {
  const { id: user, cause } = visitor;
  return renderDigest((await readDigest(reach(desk, app, cause.principal), { user })).digest)[0];
}

/** An app that has left the settings can be unwatched too, but only by its name or as the only one. */
async function watchedApp(lane: LaneContext, call: Call): Promise<string | undefined> {
  const watched = await watchedIn(lane);
  if (!call.argument) return watched.length === 1 ? watched[0] : undefined;
  return (await namedApp(lane, call)) ?? named(watched, call.argument, (app) => [app, lastSegment(app)])[0];
}

export const feedCommands: Command[] = [
  {
    word: 'watch',
    usage: '[app]',
    about: 'have this channel hear of unapproved changes, releases and worse evaluations',
    may: 'edit',
    needsAccount: true,
    actsAtOnce: true,
    fits: namesAnApp,
    access: async (desk, call) => ({ may: 'edit', app: await appMeant(desk, call) }),
    ifRefused: 'The watch was not set, because the changelog could not be read.',
    run: watch,
  },
  {
    word: 'unwatch',
    usage: '[app]',
    about: 'end this channel’s feed',
    may: 'edit',
    isRareWord: true,
    actsAtOnce: true,
    fits: async (lane, call) => (await namesAnApp(lane, call)) || !!(await watchedApp(lane, call)),
    async access(desk, call) {
      const app = await watchedApp(desk, call);
      return { may: app ? 'edit' : 'use', app, anyApp: true };
    },
    run: unwatch,
  },
  {
    word: 'digest',
    usage: '[app]',
    about: 'the app’s last seven days',
    may: 'use',
    needsAccount: true,
    fits: namesAnApp,
    access: async (desk, call) => accessToRead(desk, await appMeant(desk, call), call.apps),
    run: digest,
  },
];
