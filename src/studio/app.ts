import type { GoogleClients, Principal, Urgency } from '../google/accounts.js';
import { within } from '../process/wait.js';
import type { LaneContext } from '../runtime/context.js';
import type { Services } from '../runtime/services.js';
import { defineSpec } from '../runtime/spec.js';

const USES = ['store', 'mail', 'timing', 'settings', 'chat', 'directory', 'google', 'policy'] as const;
const SERVICES = defineSpec({ name: 'studio', uses: USES });

export const OWNER_KIND = 'app';

/** One app, as a lane of any kind reaches it under one principal. */
export interface App extends Pick<Services, (typeof USES)[number]>, Pick<GoogleClients, 'studio' | 'changes'> {
  name: string;
  principal: Principal;
  urgency: Urgency;
  lane: LaneContext;
  /** The name of the lane that owns the app. */
  owner: string;
}

export function servicesOf(lane: LaneContext): Pick<Services, (typeof USES)[number]> {
  return lane.part(SERVICES).services;
}

export function appOwnerOf(lane: LaneContext, app: string): string {
  return servicesOf(lane).mail.lane({ kind: OWNER_KIND, channel: '', id: app });
}

export function reach(lane: LaneContext, name: string, principal: Principal, urgency: Urgency = 'person'): App {
  const { studio, changes } = lane.google(principal, urgency);
  return { ...servicesOf(lane), studio, changes, name, principal, urgency, lane, owner: appOwnerOf(lane, name) };
}

/** A read that the work can go on without. Undefined if it fails, or takes longer than `ms`. */
export function optional<T>(
  { lane, timing }: App,
  what: string,
  reading: Promise<T>,
  ms = timing.optionalReadMs,
): Promise<T | undefined> {
  const failed = (error: unknown): undefined => {
    if (!lane.signal.aborted) lane.log.warn({ err: error }, `${what} could not be read`);
  };
  return within(ms, reading.catch(failed));
}
