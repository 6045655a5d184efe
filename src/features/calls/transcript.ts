import type { Conversation } from '../../google/conversations.js';
import type { AppMessage } from '../../google/messages.js';
import { clip } from '../../ui/blocks.js';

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
    if (toolCall) return `${who} calls the tool ${quoted(toolCall.name)} with ${data(toolCall.args)}`;
    if (toolResponse) return `The tool ${quoted(toolResponse.name)} returns ${data(toolResponse.response)}`;
    if (agentTransfer) return `${who} transfers the call to ${quoted(agentTransfer)}`;
    if (updatedVariables) return `Variables are set: ${data(updatedVariables)}`;
    return payload ? `${who} sends the payload ${data(payload)}` : [];
  });
}

/** Empty for a conversation in which nothing was recorded. */
export function transcriptOf({ messages }: Conversation): string {
  return messages.flatMap(linesOf).join('\n');
}
