import type { Visitor } from '../../access/policy.js';
import { faultOf } from '../../google/error.js';
import { isBusy, latestBaseline, textOf, titleOf } from '../../google/session.js';
import { oneLine, plural, utcTime } from '../../view/blocks.js';
import { explainFault } from '../../view/failure.js';
import { sendStoredArtifacts } from '../deliveries.js';
import type { EntryOf } from '../entry.js';
import { enqueue } from '../queue.js';
import type { Thread } from '../thread.js';

const RECAP_REQUESTS = 3;

/** Makes a new thread the home of an existing session: a recap, then its latest turn, running or not. */
export async function onResume(
  thread: Thread,
  { app, session: name }: EntryOf<'resume'>,
  visitor: Visitor,
): Promise<undefined> {
  const { record } = thread;
  const read = await thread.services.arc.get(name, thread.signal).catch((error: unknown) => {
    thread.signal.throwIfAborted();
    return explainFault(faultOf(error), app);
  });
  Object.assign(record, {
    link: { starter: visitor.id, app, session: name },
    used: true,
    heardTs: thread.root,
    lastAskedAt: Date.now(),
  });
  thread.audit({ kind: 'resume', user: visitor.id, outcome: 'linked' });
  if (typeof read === 'string') {
    thread.notice(`⚠️ The session is linked, but there is no recap. ${read}`);
    return undefined;
  }

  Object.assign(record, { title: titleOf(read), seen: latestBaseline(read) });
  const asked = read.messages
    .filter((said) => said.role === 'user')
    .map(textOf)
    .filter(Boolean);
  const recap = [
    `Recap: ${plural(read.messages.length, 'message')}${read.updateTime ? `, last used ${utcTime(read.updateTime)}` : ''}.`,
    ...asked.slice(-RECAP_REQUESTS).map((text) => `• ${oneLine(text, 300)}`),
    isBusy(read)
      ? 'Arc is working on a turn now; it follows below.'
      : read.messages.length > 0
        ? "Arc's latest answer follows below."
        : '',
  ];
  thread.notice(recap.filter(Boolean).join('\n'));
  if (isBusy(read) || read.messages.length > 0) enqueue(thread, { kind: 'join' }, visitor);
  else sendStoredArtifacts(thread, read);
  return undefined;
}
