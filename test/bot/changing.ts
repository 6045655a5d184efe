import type { Turn } from '../../src/sandbox/google/index.js';
import type { World } from '../world.js';

export const AGENT = 'agents/front-desk';
export const GUARDRAIL = 'guardrails/card-numbers';

export const addLine = (line: string) => (agent: any) => ({ instruction: `${agent.instruction}\n${line}` });

/** An Arc that makes the change which a request names. */
export function changing(turn: Turn) {
  const wish = turn.message.split('\n').at(-1);
  if (wish === 'ask first') return turn.card({ tool: 'update_agent' });
  if (turn.answer?.confirmed || wish === 'change') turn.change(AGENT, addLine('Say hello warmly.'));
  if (wish === 'tighten') turn.change(GUARDRAIL, (old) => ({ description: `${String(old.description)}!` }));
  if (wish === 'release') turn.deploy('phone-line', 'Release 2');
  return turn.text('Done');
}

/** A change, and the preview of its Undo. */
export async function previewed(w: World) {
  const thread = w.ask('change');
  const receipt = await w.offering(thread, 'Undo');
  await w.slack.click(receipt, 'Undo');
  return { thread, receipt, preview: await w.offering(thread, 'Restore') };
}

/** The account that the audit record gives of each real change, in order. */
export function accounts(w: World) {
  return w.google.app.history
    .filter(({ isChange }) => isChange)
    .map(({ entry }) =>
      w
        .audit('changes')
        .filter((record) => record.entries?.includes(Number(entry.sequenceNumber)))
        .map((record) => `${record.outcome} ${record.user}`.trim())
        .join(' and '),
    );
}
