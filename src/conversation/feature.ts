import type { EntryKinds } from '../runtime/entries.js';
import type { LaneKind } from '../runtime/lane-kind.js';
import type { Mail } from '../runtime/mail.js';
import { panelMaker, type PanelKinds } from '../runtime/panels.js';
import type { Declared, Spec } from '../runtime/spec.js';
import type { Incoming } from '../slack/events/intake.js';
import type { Panel } from '../slack/writers/view.js';
import type { Command, Word } from './command.js';
import type { ConfirmedWrite } from './confirmed/write.js';
import type { Desk } from './desk.js';
import type { Hooks, Steps } from './hooks.js';
import type { RequestKinds } from './request-kind.js';
import type { Body } from './request.js';
import type { Thread } from './thread.js';

/** Each defines a type of panel: its view, and a handler for each of its buttons. */
export const threadPanel = panelMaker<Thread>();
export const deskPanel = panelMaker<Desk>();

interface Optional {
  hooks?: Hooks;
  steps?: Steps;
  commands?: Command[];
  words?: Word[];
  /** Writes that people preview and confirm. */
  writes?: ConfirmedWrite[];
  /** Kinds of lane that it owns. */
  lanes?: LaneKind[];
  /** Sees every event from Slack, and stores entries for those that are its own. It must call no outside service. */
  receive?(event: Incoming, mail: Mail): Promise<void>;
}

type Table = 'panels' | 'requests' | 'entries' | 'deskPanels' | 'deskEntries';

/** A table of handlers is required if the spec has its schema, and forbidden if not. */
type Owed<Values, Name extends Table, Handlers> = [Values] extends [never]
  ? Partial<Record<Name, never>>
  : Record<Name, Handlers>;

type Tables<S> = Owed<Declared<S, 'panel'>, 'panels', PanelKinds<Thread, Declared<S, 'panel'> & Panel>> &
  Owed<Declared<S, 'request'>, 'requests', RequestKinds<Declared<S, 'request'> & Body>> &
  Owed<Declared<S, 'entry'>, 'entries', EntryKinds<Thread, Declared<S, 'entry'> & Body>> &
  Owed<Declared<S, 'deskPanel'>, 'deskPanels', PanelKinds<Desk, Declared<S, 'deskPanel'> & Panel>> &
  Owed<Declared<S, 'deskEntry'>, 'deskEntries', EntryKinds<Desk, Declared<S, 'deskEntry'> & Body>>;

/** One thing that the bot can do, whole: its stored state, buttons, commands and sentences. It is plugged in with one line. */
export type Feature = Optional & { spec: Spec } & Partial<Record<Table, Record<string, object>>>;

export function defineFeature<S extends Spec>(spec: S, definition: Optional & NoInfer<Tables<S>>): Feature {
  return { ...(definition as Omit<Feature, 'spec'>), spec };
}
