import { setMaxListeners } from 'node:events';
import type { z } from 'zod';
import type { Lease } from '../store/store.js';
import { catchUp, type CatchingUp } from './catch-up.js';
import { commonEntryKinds } from './common-entries.js';
import { setAside } from './damage.js';
import { drain } from './drain.js';
import { commonEntry, type AnyEntry, type AnyEntryKind } from './entries.js';
import { laneStorage, type LaneRecord } from './lane-record.js';
import { Lane, type Habits, type Opening } from './lane.js';
import { addressOf } from './mail.js';
import { noticeKind, noticeSchema, type PanelKind } from './panels.js';
import { onDamage } from './records.js';
import type { Services } from './services.js';
import type { Spec } from './spec.js';
import { anyOf, kindsOf } from './stored.js';

/** A schema of several kinds, and the handler of each. Their types are checked where the handlers are written. */
export type Handled = [schema: z.ZodType | undefined, handlers: Record<string, object> | undefined];

/** All that there is to say of a kind of lane. */
interface Definition<Own, L> extends Habits<NoInfer<L>>, CatchingUp<NoInfer<L>> {
  /** The first word of its lanes' names. It is stored: never change it. */
  name: string;
  /** What its record holds besides what every lane's does. Every field needs a default. */
  record: z.ZodType<Own>;
  /** A subclass, where its lanes have methods of their own. */
  class?: new (opening: Opening<NoInfer<Own> & LaneRecord>) => L;
  /** Its id is the `ts` of a message, in whose thread it posts. */
  isInThread?: boolean;
  entries: Handled[];
  panels?: Handled[];
  /** The features that may have a part in its record. */
  specs?: Spec[];
}

export interface LaneKind {
  name: string;
  work(services: Services, lease: Lease): Promise<void>;
}

export function defineLane<Own extends object, L extends Lane = Lane<Own & LaneRecord>>(
  definition: Definition<Own, L>,
): LaneKind {
  type Handlers<Handler> = [z.ZodType | undefined, Record<string, Handler> | undefined][];
  const entries: Handled[] = [[commonEntry, commonEntryKinds], ...definition.entries];
  const panels: Handled[] = [[noticeSchema, { notice: noticeKind }], ...(definition.panels ?? [])];
  const kinds = kindsOf(...(entries as Handlers<AnyEntryKind<Lane>>));
  const panelKinds = kindsOf(...(panels as Handlers<PanelKind<never>>));
  const storage = laneStorage(definition.name, definition.record, panelKinds, definition.specs ?? []);
  const schema = anyOf<AnyEntry>(kinds, 'kind');
  return {
    name: definition.name,
    async work(services, lease) {
      const stored = await storage.records.get(lease.records, lease.lane);
      const record = stored ?? storage.empty();
      const { channel, id } = addressOf(lease.lane);
      const place = definition.isInThread ? { channel, root: id } : { channel };
      const opening = { services, lease, record, storage, panelKinds, place, habits: definition };
      const lane: Lane = definition.class ? new definition.class(opening) : new Lane(opening);
      await catchUp(lane as L, !!stored, definition);
      lane.panels.display.resume();
      return drain(lane, { kinds, schema });
    },
  };
}

/** Takes up a lane from its stored record, wherever an earlier process left it, and works until it is idle. */
export async function workOn(kinds: LaneKind[], services: Services, lease: Lease): Promise<void> {
  setMaxListeners(0, lease.signal);
  onDamage(lease.records, (damage) => setAside(services, damage));
  const name = addressOf(lease.lane).kind;
  const kind = kinds.find((each) => each.name === name);
  if (!kind) throw new Error(`there is no kind of lane named ${name}`);
  return kind.work(services, lease);
}
