import { z } from 'zod';
import { UNKNOWN_APP, type AppRules, type Rules } from '../access/rules.js';
import { SESSION_LIFE_MS } from '../process/timing.js';
import type { LaneContext } from '../runtime/context.js';
import { RecordKind } from '../runtime/records.js';
import { defineSpec } from '../runtime/spec.js';
import { readLife } from '../runtime/store-life.js';
import { threadLane } from './entries.js';

const BINDINGS = new RecordKind('binding', z.string()).whenDamaged({ reads: () => UNKNOWN_APP });
const LINKS = new RecordKind('lane', z.object({ link: z.object({ app: z.string() }).optional() }), 'thread');
const SPEC = defineSpec({ name: 'channel-app', uses: ['store', 'settings', 'mail', 'policy', 'metrics', 'log'] });

/** The app whose home the channel is. */
export function appAtHome({ apps }: Rules, channel: string): AppRules | undefined {
  return apps.find(({ home }) => home?.includes(channel));
}

/** The app that somebody has chosen for the lane's channel, in the settings or with `/arc use`. */
export async function chosenApp(lane: LaneContext): Promise<string | undefined> {
  const { store, policy } = lane.part(SPEC).services;
  const { channel } = lane.place;
  return appAtHome(policy.rules, channel)?.name ?? lane.persist(() => BINDINGS.get(store.records, channel));
}

/**
 * The app of new threads in the lane's channel. Its home outranks a choice, or losing the store would change it. One
 * that has left the settings stays bound, and the router refuses it, as it does `UNKNOWN_APP`.
 */
export async function channelApp(lane: LaneContext): Promise<string> {
  const { services } = lane.part(SPEC);
  const { settings } = services;
  const { channel } = lane.place;
  const chosen = await chosenApp(lane);
  if (chosen) return chosen;
  // App Home is in no channel, so it never had a choice to lose.
  const mayBeLost = !!channel && settings.apps.length > 1 && (await lane.persist(() => readLife(services))).followsLoss;
  return mayBeLost ? UNKNOWN_APP : settings.apps[0];
}

/** The app of a thread in the lane's channel, if it has a session. */
export async function threadApp(lane: LaneContext, root: string): Promise<string | undefined> {
  const { store, mail } = lane.part(SPEC).services;
  return (await lane.persist(() => LINKS.get(store.records, threadLane(mail, lane.place.channel, root))))?.link?.app;
}

/** Chooses the app of a thread in the lane's channel that has no session yet, as under an item of a feed. */
export function bindThread(lane: LaneContext, root: string, app: string): Promise<void> {
  const { records } = lane.part(SPEC).services.store;
  return lane.persist(() => BINDINGS.set(records, `${lane.place.channel}:${root}`, app, SESSION_LIFE_MS));
}

/** The app that a first request in this thread would get. */
export async function firstApp(lane: LaneContext, root: string): Promise<{ app: string; of: 'thread' | 'channel' }> {
  const { records } = lane.part(SPEC).services.store;
  const [bound, app] = await Promise.all([
    lane.persist(() => BINDINGS.get(records, `${lane.place.channel}:${root}`)),
    channelApp(lane),
  ]);
  return bound ? { app: bound, of: 'thread' } : { app, of: 'channel' };
}

/** A binding is a setting, so it has no expiry. */
export function bindChannel(lane: LaneContext, app: string): Promise<void> {
  return lane.persist(() => BINDINGS.set(lane.part(SPEC).services.store.records, lane.place.channel, app));
}
