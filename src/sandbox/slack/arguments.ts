import { refuse } from './refusal.js';
import type { Json } from './types.js';
import type { Workspace } from './workspace.js';

export interface Method {
  scope?: string;
  /** The documented floor. None where Slack gives no figure. */
  perMinute?: number;
  run(workspace: Workspace, args: Json): Json;
}

export const TIER_2 = 20;
export const TIER_3 = 50;
export const TIER_4 = 100;

export function optional(args: Json, name: string): string | undefined {
  const value = args[name];
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function required(args: Json, name: string, code = 'invalid_arguments'): string {
  const messages = [`[ERROR] missing required field: ${name}`];
  return optional(args, name) ?? refuse(code, { response_metadata: { messages } });
}

export function flag(args: Json, name: string): boolean | undefined {
  const value = optional(args, name);
  return value === undefined ? undefined : value === 'true' || value === '1';
}

/** A structured argument: JSON text in a form, or already parsed in a JSON body. */
export function json(args: Json, name: string, code = 'invalid_arguments'): unknown {
  const value = args[name];
  if (typeof value !== 'string') return value ?? undefined;
  try {
    return value === '' ? undefined : JSON.parse(value);
  } catch {
    return refuse(code);
  }
}
