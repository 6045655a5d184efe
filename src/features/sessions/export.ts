import type { Thread } from '../../conversation/thread.js';
import { hasStatus } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import { titleOf } from '../../google/session.js';
import type { Answer, Visitor } from '../../runtime/action.js';
import { say } from '../../ui/answers.js';
import { explainError } from '../../ui/failure.js';
import { receiptsOf } from '../changes/index.js';
import { sendFile } from '../files/index.js';
import { SESSIONS } from './spec.js';
import { transcript } from './transcript.js';

export async function exportHistory(thread: Thread, { cause }: Visitor): Promise<Answer> {
  const { app, session: name } = thread.link;
  try {
    const session = await thread.google(cause.principal).arc.get(name, thread.signal);
    return sendFile(
      thread,
      `${lastSegment(name)}.md`,
      transcript(
        session,
        titleOf(session) ?? thread.title ?? 'Arc session',
        thread.part(SESSIONS).state.log,
        await receiptsOf(thread),
      ),
    );
  } catch (error) {
    thread.signal.throwIfAborted();
    thread.log.warn({ err: error }, 'a session could not be exported');
    const orHidden = cause.principal === 'shared' ? '' : ', or Google does not show it to your account';
    return say(
      hasStatus(error, 'NOT_FOUND') ? `This session has no history to export${orHidden}.` : explainError(error, app),
    );
  }
}
