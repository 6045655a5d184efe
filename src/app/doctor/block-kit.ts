import type { WebClient } from '@slack/web-api';
import type { Unknowns } from '../../process/unknowns.js';
import { asSlackError } from '../../slack/error.js';
import { pathOf } from '../../slack/faults.js';
import { check, type Finding } from './finding.js';
import { samples } from './samples.js';

const { ok, aside, fail } = check('slack.block-kit');

const VERDICTS = ['invalid_blocks', 'invalid_blocks_format', 'invalid_message', 'invalid_view', 'msg_blocks_too_long'];

/** Has Slack check what the bot would show. Nothing is posted. */
export async function* checkBlockKit(client: WebClient, unknowns: Unknowns): AsyncGenerator<Finding> {
  const accepted: string[] = [];
  for (const { name, isOptional, payload } of samples()) {
    const refusal = await client.apiCall('blocks.validate', payload).then(
      () => undefined,
      (error: unknown) => asSlackError('blocks.validate', error, payload),
    );
    if (!refusal) {
      accepted.push(name);
      continue;
    }
    const { method, code, faults } = refusal;
    if (!VERDICTS.includes(code))
      return yield aside(`Block Kit is not checked: blocks.validate answered ${code}`, undefined, code);
    for (const { pointer } of faults)
      unknowns.note({ from: 'slack', kind: 'refused', path: pathOf(method, pointer), type: code });
    const text = `Slack refuses the bot's Block Kit for ${name} (${code})`;
    const where = faults.map(({ pointer, rule }) => `${pointer}: ${rule}\n`).join('');
    yield isOptional
      ? aside(text, `${where}Their figures are given in words.`, code)
      : fail(text, `${where}People get a plainer form of these. Update arc-slack, or report this.`, code);
  }
  if (accepted.length > 0) yield ok(`Slack accepts the bot's Block Kit for ${accepted.join(', ')}`, 'Block Kit');
  return undefined;
}
