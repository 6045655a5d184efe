import type { CallTurn, Conversation } from '../../google/conversations.js';
import type { AppMessage } from '../../google/messages.js';
import type { ToolRun } from '../../google/spans.js';
import { clip, plural } from '../../ui/blocks.js';

const MOST_DATA_CHARS = 4_000;

/** JSON on one line and with no `<`, so that nothing a caller says can pass for a speaker's turn or for the end. */
function quoted(value: unknown): string {
  return JSON.stringify(value).replace(
    /[<\u0085\u2028\u2029]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function data(value: unknown): string {
  return clip(quoted(value), MOST_DATA_CHARS);
}

function linesOf({ role, chunks }: AppMessage): string[] {
  const who = role.toLowerCase() === 'user' ? 'Caller' : `Agent ${quoted(role)}`;
  return chunks.flatMap(({ text, transcript, toolCall, toolResponse, agentTransfer, updatedVariables, payload }) => {
    if (text ?? transcript) return `${who}: ${quoted(text ?? transcript)}`;
    if (toolCall) {
      const toolset = toolCall.toolset ? ` of the toolset ${quoted(toolCall.toolset)}` : '';
      return `${who} calls the tool ${quoted(toolCall.name)}${toolset} with ${data(toolCall.args)}`;
    }
    if (toolResponse) return `The tool ${quoted(toolResponse.name)} returns ${data(toolResponse.response)}`;
    if (agentTransfer) return `${who} transfers the call to ${quoted(agentTransfer)}`;
    if (updatedVariables) return `Variables are set: ${data(updatedVariables)}`;
    return payload ? `${who} sends the payload ${data(payload)}` : [];
  });
}

function callbackLine({ name, isFake, details }: ToolRun): string {
  const tool = name ? `the tool ${quoted(name)}` : 'a tool whose name Google did not keep';
  const more = Object.keys(details).length > 0 ? `: ${data(details)}` : '';
  return `In this turn a callback calls ${tool}${isFake ? ', and its fake answers' : ''}${more}`;
}

/** What only the spans show stands after the turn's messages, since the two cannot be put in one order. */
function turnLines({ messages, trace: { callbackTools, faked, guardrails, latencyMs } }: CallTurn): string[] {
  return [
    ...messages.flatMap(linesOf),
    ...faked.map((name) => `In this turn a fake answers for the tool ${quoted(name)}`),
    ...callbackTools.map(callbackLine),
    ...guardrails.map(
      ({ name, reason }) =>
        `In this turn ${name ? `the guardrail ${quoted(name)}` : 'a guardrail'} fires${reason ? `: ${data(reason)}` : ''}`,
    ),
    ...(latencyMs === undefined ? [] : [`In this turn the caller waits ${Math.round(latencyMs)} ms for the answer`]),
  ];
}

/** Empty for a conversation in which nothing was recorded. */
export function transcriptOf({ turns }: Conversation): string {
  const lines = turns.flatMap(turnLines);
  const unknown = turns.reduce((sum, { trace }) => sum + trace.unknownGuardrails, 0);
  if (unknown > 0) lines.push(`Google did not keep the outcome of ${plural(unknown, 'guardrail check')}`);
  return lines.join('\n');
}
