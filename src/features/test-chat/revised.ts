import type { Revision } from '../../conversation/hooks.js';
import type { Thread } from '../../conversation/thread.js';
import { typedText } from '../../conversation/typed-text.js';
import { clip } from '../../ui/blocks.js';
import { MOST_MESSAGE_CHARS, TEST_CHAT, type Exchange } from './spec.js';

/** The agent's answer was to other words, which Arc must know. Without `text` they have been deleted. */
export function revisedLine(text: string | undefined): string {
  return text ? `(edited after the agent heard it) ${text}` : '(a message that has been deleted)';
}

/** What a test chat has kept of a caller's message: for Ask again, above its answer, and for Hand to Arc. */
export function reviseChat(thread: Thread, { ts, content, panels: quoting }: Revision): void {
  const { state, panels, update } = thread.part(TEST_CHAT);
  const text = content && clip(typedText(thread, content.text).trim(), MOST_MESSAGE_CHARS);
  for (const { again } of panels('test-answer')) if (again?.ts === ts) again.text = text ?? '';
  for (const panel of quoting.filter((each): each is Exchange => each.type === 'test-answer'))
    update(panel, { repeated: text });
  for (const line of state.chat?.session.lines ?? []) {
    if (line.ts === ts && line.caller !== text) line.caller = revisedLine(text);
  }
}
