import { setMaxListeners } from 'node:events';
import type { z } from 'zod';
import type { Lease } from '../store/store.js';
import { commonEntryKinds } from './common-entries.js';
import { drain } from './drain.js';
import { commonEntry, type AnyEntry, type AnyEntryKind } from './entries.js';
import { laneStorage, type LaneRecord } from './lane-record.js';
import type { Lane, Opening } from './lane.js';
import { addressOf } from './mail.js';
import { noticeKind, noticeSchema, type PanelKind } from './panels.js';
import type { Services } from './services.js';
import type { Spec } from './spec.js';
import { anyOf, kindsOf, Unreadable } from './stored.js';
import { leaveLane } from './unknown.js';

/** A schema of several kinds, and the handler of each. Their types are checked where the handlers are written. */
export type Handled = [schema: z.ZodType | undefined, handlers: Record<string, object> | undefined];

interface Definition<Own> {
  /** The first word of its lanes' names. It is stored: never change it. */
  name: string;
  /** What its record holds besides what every lane's does. Every field needs a default. */
  record: z.ZodType<Own>;
  entries: Handled[];
  panels: Handled[];
  /** The features that may have a part in its record. */
  specs: Spec[];
  open(opening: Opening<Own & LaneRecord>): Lane<Own & LaneRecord>;
}

export interface LaneKind {
  name: string;
  work(services: Services, lease: Lease): Promise<void>;
}

export function defineLane<Own extends object>(definition: Definition<Own>): LaneKind {
  type Handlers<Handler> = [z.ZodType | undefined, Record<string, Handler> | undefined][];
  const entries: Handled[] = [[commonEntry, commonEntryKinds], ...definition.entries];
  const panels: Handled[] = [[noticeSchema, { notice: noticeKind }], ...definition.panels];
  const kinds = kindsOf(...(entries as Handlers<AnyEntryKind<Lane>>));
  const panelKinds = kindsOf(...(panels as Handlers<PanelKind<never>>));
  const storage = laneStorage(definition.name, definition.record, panelKinds, definition.specs);
  const schema = anyOf<AnyEntry>(kinds, 'kind');
  return {
    name: definition.name,
    async work(services, lease) {
      const record = (await storage.records.get(lease.records, lease.lane)) ?? storage.schema.parse({});
      const lane: Lane = definition.open({ services, lease, record, storage, panelKinds });
      lane.panels.display.resume();
      return drain(lane, { kinds, schema });
    },
  };
}

/** Takes up a lane from its stored record, wherever an earlier process left it, and works until it is idle. */
export async function workOn(kinds: LaneKind[], services: Services, lease: Lease): Promise<void> {
  setMaxListeners(0, lease.signal);
  const name = addressOf(lease.lane).kind;
  const kind = kinds.find((each) => each.name === name);
  if (!kind) return leaveLane(services, lease, `this release does not know lanes of the kind ${name}`);
  return kind.work(services, lease).catch((error: unknown) => {
    if (error instanceof Unreadable) return leaveLane(services, lease, error.message);
    throw error;
  });
}
