import { z } from 'zod';
import { json, list, maybe, maybeText, text } from './json.js';
import { lastSegment } from './names.js';

// What callers and an app's agents say and do. Calls, test chats and evaluation results all use these shapes.

const toolFields = {
  displayName: maybeText,
  tool: text,
  toolsetTool: maybe(z.object({ toolId: maybeText })),
};

function toolName(use: { displayName?: string; tool: string; toolsetTool?: { toolId?: string } }): string {
  return use.displayName ?? use.toolsetTool?.toolId ?? (lastSegment(use.tool) || 'a tool');
}

export const toolCall = z
  .object({ ...toolFields, args: json })
  .transform((call) => ({ name: toolName(call), args: call.args }));

export const toolResponse = z
  .object({ ...toolFields, response: json })
  .transform((answer) => ({ name: toolName(answer), response: answer.response }));

/** The name of the agent that takes over. */
export const agentTransfer = z
  .object({ displayName: maybeText, targetAgent: text })
  .transform(({ displayName, targetAgent }) => displayName ?? (lastSegment(targetAgent) || 'another agent'));

const chunk = z.object({
  text: maybeText,
  /** Speech, written down. */
  transcript: maybeText,
  toolCall: maybe(toolCall),
  toolResponse: maybe(toolResponse),
  agentTransfer: maybe(agentTransfer),
  updatedVariables: z.unknown().optional(),
  payload: z.unknown().optional(),
});

/** `role` is "user" in any case for the caller, and otherwise names an agent. */
export const appMessage = z.object({ role: text, chunks: list(chunk) });
export type AppMessage = z.output<typeof appMessage>;

export function wordsOf({ chunks }: AppMessage): string {
  return chunks.flatMap((each) => each.text ?? each.transcript ?? []).join(' ');
}
