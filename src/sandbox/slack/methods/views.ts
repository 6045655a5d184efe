import { acceptBlocks, faultsOf, refuseFaults } from '../block-kit.js';
import { viewSchemas } from '../block-schema.js';
import { refuse, Refusal } from '../refusal.js';
import type { Block, Json } from '../types.js';
import { wireView } from '../wire.js';
import type { View, Workspace } from '../workspace.js';
import { json, optional, required, TIER_4, type Method } from '../arguments.js';

const VIEW_BYTES = 250_000;
const TRIGGER_MS = 3000;
const STACK_DEPTH = 3;

export function acceptView(workspace: Workspace, value: unknown, type: 'modal' | 'home', user: string): View {
  refuseFaults('invalid_arguments', faultsOf(viewSchemas[type], value, '/view'));
  if (Buffer.byteLength(JSON.stringify(value)) > VIEW_BYTES) refuse('view_too_large');
  const given = value as Block;
  const blocks = acceptBlocks(given.blocks, type);
  if (type === 'modal' && !given.submit && blocks.some((block) => block.type === 'input')) {
    refuseFaults('invalid_arguments', ['must define `submit` to use an input block [json-pointer:/view]']);
  }
  return { id: workspace.nextId('V'), user, hash: workspace.nextTs(), body: { ...given, blocks }, errors: {} };
}

function shown(workspace: Workspace, view: View): Json {
  workspace.events.emit('change', { kind: 'view' });
  return { view: wireView(view) };
}

function open(workspace: Workspace, args: Json, pushing: boolean): Json {
  const trigger = workspace.triggers.get(required(args, 'trigger_id')) ?? refuse('invalid_trigger_id');
  if (trigger.uses > 0) refuse('exchanged_trigger_id');
  if (workspace.now() - trigger.issuedAt > TRIGGER_MS) refuse('expired_trigger_id');
  const view = acceptView(workspace, json(args, 'view'), 'modal', trigger.user);
  const below = pushing ? (workspace.modals.get(trigger.user) ?? []) : [];
  if (below.length >= STACK_DEPTH) refuse('push_limit_reached');
  trigger.uses++;
  workspace.modals.set(trigger.user, [...below, view]);
  return shown(workspace, view);
}

function replace(workspace: Workspace, args: Json, view: View): Json {
  if ((optional(args, 'hash') ?? view.hash) !== view.hash) refuse('hash_conflict');
  const next = acceptView(workspace, json(args, 'view'), view.body.type === 'home' ? 'home' : 'modal', view.user);
  return shown(workspace, Object.assign(view, next, { id: view.id }));
}

function update(workspace: Workspace, args: Json): Json {
  const views = [...workspace.modals.values(), [...workspace.homes.values()]].flat();
  const external = optional(args, 'external_id');
  const view = views.find(({ id, body }) => (external ? body.external_id === external : id === args.view_id));
  return replace(workspace, args, view ?? refuse('not_found'));
}

function publish(workspace: Workspace, args: Json): Json {
  const user = required(args, 'user_id');
  if (!workspace.people.has(user)) refuse('user_not_found');
  const before = workspace.homes.get(user);
  if (before) return replace(workspace, args, before);
  const view = acceptView(workspace, json(args, 'view'), 'home', user);
  workspace.homes.set(user, view);
  return shown(workspace, view);
}

/** Checks one of `blocks`, `message` and `view` as a post or an opening would, and shows nothing. */
function validate(workspace: Workspace, args: Json): Json {
  const [blocks, message, view] = ['blocks', 'message', 'view'].map((name) => json(args, name));
  if ([blocks, message, view].filter(Boolean).length !== 1) refuse('invalid_arguments');
  try {
    if (view) acceptView(workspace, view, (view as Block).type === 'home' ? 'home' : 'modal', '');
    else acceptBlocks(blocks ?? (message as Block).blocks ?? [], 'message');
    return {};
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const errors = (error.faults ?? [error.code]).map((line) => {
      const [, text = line, pointer = ''] = /^(.*) \[json-pointer:(.*)\]$/.exec(line) ?? [];
      return { code: 'failed_constraint', message: text, pointer };
    });
    return refuse(view ? 'invalid_view' : message ? 'invalid_message' : 'invalid_blocks', { errors });
  }
}

export const viewMethods: Record<string, Method> = {
  'blocks.validate': { run: validate },
  'views.open': { perMinute: TIER_4, run: (it, args) => open(it, args, false) },
  'views.push': { perMinute: TIER_4, run: (it, args) => open(it, args, true) },
  'views.update': { perMinute: TIER_4, run: update },
  'views.publish': { perMinute: TIER_4, run: publish },
};
