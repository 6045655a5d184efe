import type { WebClient } from '@slack/web-api';
import { asSlackError } from '../../slack/error.js';
import { fail, note, ok, type Finding } from './finding.js';
import { samples } from './samples.js';

const VERDICTS = ['invalid_blocks', 'invalid_blocks_format', 'invalid_message', 'invalid_view', 'msg_blocks_too_long'];

/** Has Slack check what the bot would show. Nothing is posted. */
export async function* checkBlockKit(client: WebClient): AsyncGenerator<Finding> {
  const accepted: string[] = [];
  for (const { name, isOptional, payload } of samples()) {
    const code = await client.apiCall('blocks.validate', payload).then(
      () => undefined,
      (error: unknown) => asSlackError('blocks.validate', error).code,
    );
    const text = `Slack refuses the bot's Block Kit for ${name} (${code})`;
    if (!code) accepted.push(name);
    else if (!VERDICTS.includes(code)) return yield note(`Block Kit is not checked: blocks.validate answered ${code}`);
    else if (isOptional) yield note(text, 'Their figures are given in words.');
    else
      yield fail(
        text,
        'Such messages fall back to plain text, and such views do not open. Update arc-slack, or report this.',
      );
  }
  if (accepted.length > 0) yield ok(`Slack accepts the bot's Block Kit for ${accepted.join(', ')}`);
  return undefined;
}
