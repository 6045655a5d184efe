import type { Thread } from '../../conversation/thread.js';
import { hasStatus } from '../../google/error.js';
import { titleOf } from '../../google/session.js';
import { Refused, type Answer, type Visitor } from '../../runtime/action.js';
import { say } from '../../ui/answers.js';
import { oneLine } from '../../ui/blocks.js';
import { sendFile } from '../files/index.js';
import { SESSIONS } from './spec.js';
import { transcript } from './transcript.js';

export async function exportHistory(thread: Thread, { cause }: Visitor): Promise<Answer> {
  const { session: name } = thread.link;
  const session = await thread
    .google(cause.principal)
    .arc.get(name, thread.signal)
    .catch((error: unknown) => {
      if (!hasStatus(error, 'NOT_FOUND')) throw error;
      const orHidden = cause.principal === 'shared' ? '' : ', or Google does not show it to your account';
      throw new Refused(say(`This session has no history to export${orHidden}.`));
    });
  const title = titleOf(session) ?? thread.title ?? 'Arc session';
  const { state, services } = thread.part(SESSIONS);
  const history = transcript(session, title, state.log, await thread.kept.markdown(), services.google.clock.offsetMs);
  return sendFile(thread, `${oneLine(title, 80)}.md`, history);
}
