import type { Rule } from '../../access/policy.js';
import { SESSION_HOMES } from '../../conversation/boards.js';
import { threadPanel } from '../../conversation/feature.js';
import type { JobKind } from '../../conversation/request-kind.js';
import { SESSION_PREFIX } from '../../conversation/thread-lane.js';
import type { Thread } from '../../conversation/thread.js';
import { GoogleError, hasStatus } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import type { Action, Answer, Cause } from '../../runtime/action.js';
import { housekeeping } from '../../studio/gate/gate.js';
import { say, STALE } from '../../ui/answers.js';
import { plain, section, type Message } from '../../ui/blocks.js';
import { confirmButtons, type Buttons } from '../../ui/buttons.js';
import { explain, failureOf } from '../../ui/failure.js';
import { pack } from '../../ui/pack.js';
import { SESSIONS, type ForgetPrompt } from './spec.js';

const AFRESH = 'The next message starts afresh.';

function sentence({ status, borrowed }: ForgetPrompt): string {
  switch (status.kind) {
    case 'open': {
      if (status.failure)
        return `⚠️ The session could not be deleted, so nothing was forgotten. ${explain(status.failure.why, status.failure.app)}`;
      const caution = borrowed ? ' It began outside Slack, and whoever uses it in the console loses it too.' : '';
      return `Forget this session? That deletes Arc's history of this thread for good.${caution} The app and these messages stay as they are.`;
    }
    case 'waiting':
      return '⏳ The session will be forgotten once the requests before this are done.';
    case 'running':
      return '⏳ Forgetting…';
    case 'askedAgain':
      return 'Asked again below.';
    case 'kept':
      return `${status.by.name} kept the session.`;
    case 'deleted':
      return `${status.by.name} deleted this session. ${AFRESH}`;
    case 'unlinked':
      return `Google refused to delete the session, so ${status.by.name} removed only this thread's link to it. Google deletes it 60 days after its last use. ${AFRESH}`;
  }
}

function render(prompt: ForgetPrompt, button: Buttons<'confirm' | 'cancel'>): Message[] {
  const text = sentence(prompt);
  return pack(
    text,
    [],
    [section(plain(text)), ...(prompt.status.kind === 'open' ? confirmButtons(button, 'Forget') : [])],
  );
}

function whoForgets(thread: Thread): Rule {
  return { owner: thread.link.starter };
}

function setStatus(thread: Thread, id: string, status: ForgetPrompt['status']): void {
  const { panels, update } = thread.part(SESSIONS);
  const prompt = panels('forget').find((each) => each.id === id);
  if (prompt) update(prompt, { status });
}

export function askToForget(thread: Thread): Action {
  const { panels, update, show } = thread.part(SESSIONS);
  function run(): Answer {
    if (!thread.isUsed && !thread.isBusy)
      return say('There is nothing to forget: this thread has sent Arc nothing since it last started afresh.');
    for (const earlier of panels('forget').filter(({ status }) => status.kind === 'open'))
      update(earlier, { status: { kind: 'askedAgain' } }, 'tidy');
    const borrowed = !lastSegment(thread.link.session).startsWith(SESSION_PREFIX);
    return show({ type: 'forget', id: thread.newPanelId(), status: { kind: 'open' }, borrowed });
  }
  return { may: whoForgets(thread), run };
}

function whileOpen(thread: Thread, prompt: ForgetPrompt, decide: () => void): Action {
  return { may: whoForgets(thread), run: () => (prompt.status.kind === 'open' ? decide() : STALE) };
}

export const forgetKind = threadPanel({
  render,
  isOpen: ({ status }) => ['open', 'waiting', 'running'].includes(status.kind),
  buttons: {
    confirm: (thread, prompt, { visitor }) => ({
      account: 'confirms',
      ...whileOpen(thread, prompt, () => {
        setStatus(thread, prompt.id, { kind: thread.isBusy ? 'waiting' : 'running' });
        thread.part(SESSIONS).enqueue({ kind: 'forget', promptId: prompt.id }, visitor.cause);
      }),
    }),
    cancel: (thread, prompt, { visitor }) =>
      whileOpen(thread, prompt, () => setStatus(thread, prompt.id, { kind: 'kept', by: visitor.cause.by })),
  },
});

async function forget(thread: Thread, promptId: string, { by, principal }: Cause): Promise<void> {
  const { session } = thread.link;
  const { arc } = thread.google(principal);
  let outcome: 'deleted' | 'unlinked' = 'deleted';
  try {
    await arc.delete(session, housekeeping(thread), thread.signal);
  } catch (error) {
    thread.signal.throwIfAborted();
    thread.log.warn({ err: error }, 'a session could not be deleted');
    // Without the link nobody could try again, so only a refusal that will last costs it.
    if (
      !(error instanceof GoogleError) ||
      error.passing ||
      hasStatus(error, 'UNAUTHENTICATED', 'SIGN_IN', 'IDENTITY_CHANGED', 'ABORTED', 'FAILED_PRECONDITION')
    ) {
      thread.audit({ kind: 'forget', user: by.id, outcome: 'failed' });
      return setStatus(thread, promptId, { kind: 'open', failure: { why: failureOf(error), app: thread.link.app } });
    }
    // Google may hide somebody else's session, and then says the same as of one that is gone.
    const mayBeHidden = principal !== 'shared' && by.id !== thread.link.starter;
    if (!hasStatus(error, 'NOT_FOUND') || mayBeHidden) outcome = 'unlinked';
  }
  await thread.persist(() => SESSION_HOMES.delete(thread.part(SESSIONS).services.store.records, session));
  thread.audit({ kind: 'forget', user: by.id, outcome });
  thread.forget();
  return setStatus(thread, promptId, { kind: outcome, by });
}

export const forgetRequest: JobKind<{ kind: 'forget'; promptId: string }> = {
  runs: 'job',
  may: whoForgets,
  describe: (_, __, by) => `forget by ${by.name}`,
  dropped: (thread, { promptId }) => setStatus(thread, promptId, { kind: 'open' }),
  run: (thread, { promptId }, request) => forget(thread, promptId, request),
};
