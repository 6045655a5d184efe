import type { z } from 'zod';
import type { Priority } from '../slack/budget.js';
import type { Message } from '../slack/message.js';
import type { Panel } from '../slack/writers/view.js';
import type { Origin } from './action.js';
import type { Services } from './services.js';

/**
 * What a feature stores and uses, without what it does. The feature keeps this value to itself: it is the key to its
 * part of a lane. Each schema that it gives obliges it, at compile time, to handle every kind in that schema.
 */
export interface Spec {
  /** Names its part of a lane's record, so it never changes. */
  name: string;
  uses: readonly (keyof Services)[];
  /** Its part of the record. Every field needs a default. */
  state?: z.ZodType<object>;
  /** What it shows in a thread. */
  panel?: z.ZodType<Panel>;
  /** What it puts into a thread's queue. */
  request?: z.ZodType<{ kind: string }>;
  /** What it puts into a thread's inbox. */
  entry?: z.ZodType<{ kind: string }>;
  /** The same for a desk, the lane of whatever has no thread. */
  deskPanel?: z.ZodType<Panel>;
  deskEntry?: z.ZodType<{ kind: string }>;
}

export function defineSpec<const S extends Spec>(spec: S): S {
  return spec;
}

/** The values of one of a spec's schemas; `never` if it has none. */
export type Declared<S, Field extends keyof Spec> = S extends Record<Field, z.ZodType<infer T>> ? T : never;

type PanelOf<S> = (Declared<S, 'panel'> | Declared<S, 'deskPanel'>) & Panel;
type OfType<S, Type> = Extract<PanelOf<S>, { type: Type }>;

/** A feature's own part of a lane. */
export interface Part<S extends Spec> {
  /** Change it freely: it is stored with the lane's next save, in one write with everything else. */
  readonly state: Declared<S, 'state'>;
  readonly services: Pick<Services, S['uses'][number]>;
  /** Has Slack show the panel as it is now. Nothing waits for that. */
  readonly show: (panel: PanelOf<S>, priority?: Priority) => void;
  /** Changes a panel and shows it. */
  readonly update: <P extends PanelOf<S>>(panel: P, changes: NoInfer<Partial<P>>, priority?: Priority) => void;
  /** Those that are still open or being written, oldest first. */
  readonly panels: <Type extends PanelOf<S>['type']>(type: Type) => OfType<S, Type>[];
  /** Also finds one that has left the record. */
  readonly find: <Type extends PanelOf<S>['type']>(type: Type, id: string) => Promise<OfType<S, Type> | undefined>;
  /** Stores a panel for one person, and resolves to the private answer that shows it. Its buttons work for a day. */
  readonly privately: (panel: PanelOf<S>, reader: Pick<Origin, 'user' | 'channel'>) => Promise<Message>;
}
