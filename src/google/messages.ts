import { z } from 'zod';
import { json, list, maybe, maybeText, text } from './json.js';
import { lastSegment } from './names.js';

// What callers and an app's agents say and do. Calls, test chats and evaluation results all use these shapes.

const toolFields = {
  displayName: maybeText,
  tool: text,
  toolsetTool: maybe(z.object({ toolId: maybeText, toolset: text })),
};

interface ToolUse {
  displayName?: string;
  tool: string;
  toolsetTool?: { toolId?: string; toolset: string };
}

/** For a toolset's tool, `displayName` can be the toolset's. */
function toolName({ displayName, tool, toolsetTool }: ToolUse): string {
  return toolsetTool?.toolId ?? displayName ?? (lastSegment(tool) || 'a tool');
}

function toolsetName({ displayName, toolsetTool }: ToolUse): string | undefined {
  if (!toolsetTool?.toolId) return undefined;
  return displayName && displayName !== toolsetTool.toolId
    ? displayName
    : lastSegment(toolsetTool.toolset) || undefined;
}

export const toolCall = z
  .object({ ...toolFields, args: json })
  .transform((call) => ({ name: toolName(call), toolset: toolsetName(call), args: call.args }));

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
