import type { Thread } from '../../conversation/thread.js';
import { isBusy, latestBaseline, textOf, titleOf, type Session } from '../../google/session.js';
import type { Answer, Visitor } from '../../runtime/action.js';
import { oneLine, plural, utcTime } from '../../ui/blocks.js';
import { explainError } from '../../ui/failure.js';
import { sendStoredArtifacts } from '../files/index.js';
import type { ResumeEntry } from './spec.js';

const RECAP_REQUESTS = 3;

function recapOf(session: Session): string {
  const { messages, updateTime } = session;
  const asked = messages.filter((said) => said.role === 'user').map(textOf);
  return [
    `Recap: ${plural(messages.length, 'message')}${updateTime ? `, last used ${utcTime(updateTime)}` : ''}.`,
    ...asked
      .filter(Boolean)
      .slice(-RECAP_REQUESTS)
      .map((text) => `• ${oneLine(text, 300)}`),
    isBusy(session)
      ? 'Arc is working on a turn now; it follows below.'
      : messages.length > 0 && "Arc's latest answer follows below.",
  ]
    .filter(Boolean)
    .join('\n');
}

/** Makes a new thread the home of an existing session: a recap, then its latest turn, running or not. */
export async function adoptSession(
  thread: Thread,
  { app, session }: ResumeEntry,
  { id, cause }: Visitor,
): Promise<Answer> {
  const { arc } = thread.google(cause.principal);
  const read = await arc.get(session, thread.signal).catch((error: unknown) => {
    thread.signal.throwIfAborted();
    return explainError(error, app);
  });
  const known = typeof read === 'string' ? { seen: 0 } : { title: titleOf(read), seen: latestBaseline(read) };
  thread.adopt({ starter: id, app, session }, known);
  thread.audit({ kind: 'resume', user: id, outcome: 'linked' });
  if (typeof read === 'string') return thread.notice(`⚠️ The session is linked, but there is no recap. ${read}`);
  thread.notice(recapOf(read), undefined, [Date.parse(read.updateTime ?? '')].filter(Number.isFinite));
  return isBusy(read) || read.messages.length > 0
    ? thread.join(cause)
    : sendStoredArtifacts(thread, read, cause.principal);
}
