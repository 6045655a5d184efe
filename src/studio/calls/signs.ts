import { z } from 'zod';
import type { CallTurn, Conversation } from '../../google/conversations.js';
import { isJson, tryJson } from '../../google/json.js';
import { wordsOf } from '../../google/messages.js';
import { lastSegment } from '../../google/names.js';
import { oneLine } from '../../ui/blocks.js';

/** Worst first. */
export const SIGNS = ['handover', 'tool', 'guardrail', 'slow', 'code'] as const;
export type Sign = (typeof SIGNS)[number];

export const SIGN_WORDS: Record<Sign, string> = {
  handover: 'Handed to a person',
  tool: 'A tool failed',
  guardrail: 'A guardrail fired',
  slow: 'Waited over 3 s',
  code: 'Code was spoken',
};

const SLOW_MS = 3_000;
const HANDOVER_TOOLS = new Set(['escalate', 'escalate_to_agent']);
const MOST_NAME_CHARS = 80;
const MOST_PLACES_OF_A_SIGN = 3;
/** How far a result may lie wrapped in other results. */
const MOST_WRAPPINGS = 4;

const sign = z.enum(SIGNS);
const name = z.string().optional();

/** A sign, and where in the app it arose. */
export const troubleSchema = z.object({ sign, agent: name, tool: name, guardrail: name });
export type Trouble = z.output<typeof troubleSchema>;

/** All that the bot keeps of a call. It holds names from the app, and nothing that was said, sent or returned. */
export const callFactsSchema = z.object({
  id: z.string(),
  /** By Google's clock. */
  at: z.number(),
  /** Absent while the call has no end. */
  lengthMs: z.number().optional(),
  deployment: name,
  version: name,
  /** Worst first. */
  troubles: z.array(troubleSchema),
  /** Signs for which Google kept too little. The call counts neither as clean nor as bad for these. */
  unknown: z.array(sign),
});
export type CallFacts = z.output<typeof callFactsSchema>;

export const tallySchema = z.object({
  read: z.number(),
  /** `of` counts the calls that could be judged for the sign. */
  signs: z.record(sign, z.object({ bad: z.number(), of: z.number() })),
});
export type Tally = z.output<typeof tallySchema>;

function objectIn(value: unknown): Record<string, unknown> {
  const parsed = typeof value === 'string' ? tryJson(value) : value;
  return isJson(parsed) ? parsed : {};
}

function isFailure(response: unknown, depth = 0): boolean {
  if (!response || depth > MOST_WRAPPINGS) return false;
  const { error, errorMessage, status, result, text_output: texts } = objectIn(response);
  if (error || errorMessage || (typeof status === 'string' && status.toLowerCase() === 'error')) return true;
  return [result, texts].flat().some((inner) => isFailure(inner, depth + 1));
}

function isHandover(tool: string | undefined, args: unknown): boolean {
  if (tool !== 'end_session') return HANDOVER_TOOLS.has(tool ?? '');
  const { session_escalated: flag } = objectIn(args);
  return flag === true || (typeof flag === 'string' && flag.trim().toLowerCase() === 'true');
}

/** The troubles of each turn. What only spans show is put down to the agent that acted last. */
export function troublesByTurn(turns: CallTurn[]): Trouble[][] {
  let agent: string | undefined;
  return turns.map(({ messages, trace }) => {
    const found: Trouble[] = [];
    for (const message of messages) {
      const isAgent = message.role.toLowerCase() !== 'user';
      // A tool's answer may come under any role.
      if (isAgent && message.chunks.some((chunk) => !chunk.toolResponse)) agent = message.role || agent;
      if (isAgent && wordsOf(message).includes('default_api.')) found.push({ sign: 'code', agent });
      for (const { toolCall: call, toolResponse: answer } of message.chunks) {
        if (call && isHandover(call.name, call.args)) found.push({ sign: 'handover', agent, tool: call.name });
        if (answer && isFailure(answer.response)) found.push({ sign: 'tool', agent, tool: answer.name });
      }
    }
    for (const { name: tool, details } of trace.callbackTools) {
      if (isHandover(tool, details.args)) found.push({ sign: 'handover', agent, tool });
      if (isFailure(details) || isFailure(details.response)) found.push({ sign: 'tool', agent, tool });
    }
    for (const fired of trace.guardrails) found.push({ sign: 'guardrail', agent, guardrail: fired.name });
    if ((trace.latencyMs ?? 0) > SLOW_MS) found.push({ sign: 'slow', agent });
    return found;
  });
}

/** Equal for troubles of one sign in one place. */
export function placeOf({ sign: kind, agent, tool, guardrail }: Trouble): string {
  return JSON.stringify([kind, agent, tool, guardrail]);
}

function clipped({ sign: kind, ...names }: Trouble): Trouble {
  const given = Object.entries(names).flatMap(([key, text]) => (text ? [[key, oneLine(text, MOST_NAME_CHARS)]] : []));
  return { sign: kind, ...Object.fromEntries(given) };
}

function cannotJudge(turns: CallTurn[]): readonly Sign[] {
  const traces = turns.map(({ trace }) => trace);
  const hasSpans = traces.some(({ isKept }) => isKept);
  if (!hasSpans && turns.every(({ messages }) => messages.length === 0)) return SIGNS;
  const unknown: Sign[] = [];
  if (!hasSpans || traces.some(({ unknownGuardrails }) => unknownGuardrails > 0)) unknown.push('guardrail');
  if (traces.every(({ latencyMs }) => latencyMs === undefined)) unknown.push('slow');
  return unknown;
}

export function factsOf(id: string, call: Conversation): CallFacts {
  const all = troublesByTurn(call.turns).flat().map(clipped);
  const distinct = [...new Map(all.map((each) => [placeOf(each), each])).values()];
  const troubles = SIGNS.flatMap((kind) =>
    distinct.filter((each) => each.sign === kind).slice(0, MOST_PLACES_OF_A_SIGN),
  );
  const at = Date.parse(call.startTime) || 0;
  const lengthMs = Date.parse(call.endTime ?? '') - at;
  return {
    id,
    at,
    ...(at > 0 && lengthMs >= 0 && { lengthMs }),
    ...(call.deployment && { deployment: lastSegment(call.deployment) }),
    ...(call.appVersion && { version: lastSegment(call.appVersion) }),
    troubles,
    unknown: cannotJudge(call.turns).filter((kind) => !troubles.some((each) => each.sign === kind)),
  };
}

export function tally(calls: readonly CallFacts[]): Tally {
  const count = (kind: Sign): Tally['signs'][Sign] => ({
    bad: calls.filter(({ troubles }) => troubles.some((each) => each.sign === kind)).length,
    of: calls.filter(({ unknown }) => !unknown.includes(kind)).length,
  });
  return { read: calls.length, signs: Object.fromEntries(SIGNS.map((kind) => [kind, count(kind)])) as Tally['signs'] };
}
