import type { SeenMessage } from '../src/sandbox/slack/index.js';

/** Whether it is the last message of a finished reply. Its stamp says so, or a summary that an earlier release wrote. */
export function endsReply({ blocks, metadata, text }: SeenMessage): boolean {
  const stamps = [...blocks.map((block) => block.block_id), metadata];
  return /"arc:[^"]+:end"/.test(JSON.stringify(stamps)) || /^Worked for \d/m.test(text);
}
