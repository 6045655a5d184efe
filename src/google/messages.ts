import { z } from 'zod';
import { json, list, maybeText, text } from './json.js';
import { lastSegment } from './names.js';
import { message } from './survey.js';

// What callers and an app's agents say and do. Calls, test chats and evaluation results all use these shapes.

const toolFields = {
  displayName: maybeText,
  tool: text,
  toolsetTool: message({ toolId: maybeText, toolset: text }).optional(),
};
const OF_A_TOOL = 'id agentName parentToolCallId';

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

export const toolCall = message({ ...toolFields, args: json }, OF_A_TOOL).transform((call) => ({
  name: toolName(call),
  toolset: toolsetName(call),
  args: call.args,
}));

export const toolResponse = message({ ...toolFields, response: json }, OF_A_TOOL).transform((answer) => ({
  name: toolName(answer),
  response: answer.response,
}));

/** The name of a tool that ran. */
export const toolLatency = message(toolFields, 'startTime endTime executionLatency').transform(toolName);

/** The name of the agent that takes over. */
export const agentTransfer = message({ displayName: maybeText, targetAgent: text }).transform(
  ({ displayName, targetAgent }) => displayName ?? (lastSegment(targetAgent) || 'another agent'),
);

const chunk = message(
  {
    text: maybeText,
    /** Speech, written down. */
    transcript: maybeText,
    toolCall: toolCall.optional(),
    toolResponse: toolResponse.optional(),
    agentTransfer: agentTransfer.optional(),
    updatedVariables: z.unknown().optional(),
    payload: z.unknown().optional(),
  },
  'defaultVariables image blob',
);

/** `role` is "user" in any case for the caller, and otherwise names an agent. */
export const appMessage = message({ role: text, chunks: list(chunk) }, 'eventTime');
export type AppMessage = z.output<typeof appMessage>;

export function wordsOf({ chunks }: AppMessage): string {
  return chunks.flatMap((each) => each.text ?? each.transcript ?? []).join(' ');
}
