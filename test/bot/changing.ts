import { RESTORE_MARK } from '../../src/google/restore-mark.js';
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
  if (wish === 'deploy') turn.deploy('phone-line', 'Release 2');
  return turn.text('Done');
}

/** A change, and the preview of its Undo. */
export async function previewed(w: World) {
  const thread = w.ask('change');
  const receipt = await w.offering(thread, 'Undo');
  await w.slack.click(receipt, 'Undo');
  return { thread, receipt, preview: await w.offering(thread, 'Restore') };
}

const isMark = ({ originalResource, newResource }: any) =>
  [originalResource, newResource].some((each) => String(each?.description).includes(RESTORE_MARK));

/** The account that the audit record gives of each real change, in order. Undo's mark is nobody's. */
export function accounts(w: World) {
  return w.google.app.history
    .filter(({ isChange, entry }) => isChange && !isMark(entry))
    .map(({ entry }) =>
      w
        .audit('changes')
        .filter((record) => record.entries?.includes(Number(entry.sequenceNumber)))
        .map((record) => `${record.outcome} ${record.user}`.trim())
        .join(' and '),
    );
}
