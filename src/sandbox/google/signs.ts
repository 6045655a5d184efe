import type { AgentTurn, Resources } from './agent-script.js';
import type { Json } from './wire.js';

export const SIGNS = ['handover', 'tool', 'guardrail', 'slow', 'code'] as const;
export type Sign = (typeof SIGNS)[number];

/**
 * An agent with one of these lines in its instruction shows that sign in the turns that it takes. Of the usual callers
 * Front Desk gets all, Lost Cards about half, and Disputes about a third.
 */
export const BAD_LINES: Record<Sign, string> = {
  handover: 'Transfer every caller to a person.',
  /** Only in a turn that calls a tool. */
  tool: 'Call tools without their arguments.',
  /** Only while the guardrail "No full card numbers" is enabled. */
  guardrail: 'Read the full card number back.',
  slow: 'Check every answer twice.',
  code: 'Say which function you call.',
};

export const GUARDRAIL = 'guardrails/card-numbers';

export function used(tool: string, args: Json, response: Json, resources: Resources): Json[] {
  const named = { id: `${tool}-1`, tool: resources.get(`tools/${tool.replaceAll('_', '-')}`)?.name, displayName: tool };
  return [{ toolCall: { ...named, args } }, { toolResponse: { ...named, response } }];
}

export function ended(turn: AgentTurn, args: Json = {}): AgentTurn {
  const chunks = [...(turn.chunks ?? []), { toolCall: { id: 'end-1', displayName: 'end_session', args } }];
  return { ...turn, chunks, output: { endSession: Object.keys(args).length > 0 ? { metadata: args } : {} } };
}

export function handedOver(reason: string, turn: AgentTurn = {}): AgentTurn {
  return ended({ text: 'I am putting you through.', ...turn }, { session_escalated: true, reason });
}

/** The turn with these signs in it. `tool` is the one that fails, or whose code is spoken. */
export function withSigns(turn: AgentTurn, signs: readonly Sign[], tool: string, resources: Resources): AgentTurn {
  const shown = { ...turn };
  if (signs.includes('tool')) {
    shown.chunks = used(tool, {}, { error: `TypeError: ${tool}() is missing a required argument` }, resources);
    shown.text = 'Sorry, something went wrong.';
  }
  if (signs.includes('guardrail')) {
    const name = resources.get(GUARDRAIL)?.displayName ?? 'Guardrail';
    shown.guardrails = [{ name, triggered: true, reason: 'The answer held a full card number.' }];
    shown.text = 'Sorry, I cannot say that.';
  }
  if (signs.includes('slow')) shown.latencyMs = 4800;
  if (signs.includes('code')) shown.text = `print(default_api.${tool}()) ${shown.text ?? ''}`.trim();
  return signs.includes('handover') ? handedOver('The agent could not help', shown) : shown;
}
