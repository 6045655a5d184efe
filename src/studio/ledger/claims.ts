import { isLock, type Change } from './change.js';
import type { Row } from './row.js';
import { mayHaveWritten, type Work } from './work.js';

// What a piece of work's tool calls say about one change.

const TYPES = [
  'app',
  'agent',
  'tool',
  'toolset',
  'guardrail',
  'example',
  'deployment',
  'evaluation',
  'evaluationdataset',
];

/** What a tool's name says that it does. Undefined for one that could do anything, such as running code. */
type Effect = { verb: string; type: string } | undefined;

function effectOf(tool: string): Effect {
  const [, verb, object = ''] = /^(create|update|delete)_(\w+)$/.exec(tool) ?? [];
  const words = object.split('_');
  // `update_agent_instruction` is about an agent, but `create_app_version` is not about the app.
  const names = [words.join(''), words.includes('version') ? '' : (words[0] ?? '')];
  const type = names.map((name) => name.replace(/s$/, '')).find((name) => TYPES.includes(name));
  return verb && type ? { verb, type } : undefined;
}

/** Whether a tool's name is specific enough to tell that calling it changed the draft or a deployment. */
export function isEditingTool(tool: string): boolean {
  return !!effectOf(tool);
}

/** A turn can make a thousand calls, and each of its changes is held against them all. */
const EFFECTS = new WeakMap<Work, Effect[]>();

function effectsOf(work: Work): Effect[] {
  const effects = EFFECTS.get(work) ?? work.calls.map(effectOf);
  EFFECTS.set(work, effects);
  return effects;
}

function fits(effect: Effect, change: Change): boolean {
  const action = change.action.toLowerCase();
  const type = isLock(change) ? 'app' : change.type.toLowerCase();
  return effect?.type === type && (action === effect.verb || action === 'change');
}

const collectionOf = (path: string): string => path.split('/', 1)[0] ?? '';

export function couldMake(tool: string, change: Change): boolean {
  return fits(effectOf(tool), change);
}

/** Whether any of these paths is that of a resource of the change's kind. */
export function namesAnother(named: string[], change: Change): boolean {
  return named.some((path) => collectionOf(path) === collectionOf(change.path));
}

/**
 * `named`: it called a fitting tool on this very resource, and that call has no entry yet. `possible`: it did something
 * that could have changed any resource. `remote`: it wrote, but as far as we saw only to others.
 */
export type Claim = 'named' | 'possible' | 'remote';

/** How many changes of this kind the work's calls explain. */
export function callsFor(work: Work, change: Change): number {
  return effectsOf(work).filter((effect) => fits(effect, change)).length;
}

/** `given` are the rows that are already this work's. */
export function claimOf(work: Work, change: Change, given: Row[]): Claim | undefined {
  if (!mayHaveWritten(work)) return undefined;
  const calls = callsFor(work, change);
  const alike = given.filter((row) => row.type === change.type && row.action === change.action);
  const hasCallLeft = calls > alike.length || (calls > 0 && !alike.some((row) => row.path === change.path));
  const couldDoAnything =
    work.isUnseen || work.isBackground || work.calls.length === 0 || effectsOf(work).includes(undefined);
  // Nearly every call names the app, so that says nothing unless the tool is about the app.
  const isNamed = work.named.includes(change.path);
  if (isNamed && (hasCallLeft || (calls === 0 && change.path !== '' && couldDoAnything))) return 'named';
  return couldDoAnything || (hasCallLeft && !namesAnother(work.named, change)) ? 'possible' : 'remote';
}

/** Whether a call that named a resource may still be waiting for its entry in the changelog. */
export function expectsMore(work: Work, given: Row[]): boolean {
  return work.calls.filter(isEditingTool).length > given.length;
}
