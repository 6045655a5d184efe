import { currentContent } from '../../conversation/current-words.js';
import type { Thread } from '../../conversation/thread.js';
import { typedText } from '../../conversation/typed-text.js';
import { answering, Refused, type Action } from '../../runtime/action.js';
import type { Press } from '../../runtime/panels.js';
import { say, STALE } from '../../ui/answers.js';
import { enqueueMessage, ensureFits, newSession } from './chat.js';
import { control } from './controls.js';
import { ruleFor, type Exchange } from './spec.js';

const GONE = say('That message has been deleted or has no words now, so nothing was sent to the agent.');

async function currentText(thread: Thread, ts: string): Promise<string> {
  const content = await currentContent(thread, ts).catch((error: unknown) => {
    throw error instanceof Refused ? new Refused(GONE) : error;
  });
  const text = typedText(thread, content.text).trim();
  if (!text) throw new Refused(GONE);
  ensureFits(text);
  return text;
}

/** Says a test chat's latest message again. That takes a new session, since a running one may never get an edit. */
export function askAgain(thread: Thread, panel: Exchange, { visitor }: Press): Action {
  const { again, offers } = panel;
  if (!again || offers === 'resume') return answering(STALE);
  const { ts, author } = again;
  let { text } = again;
  const action = control(thread, panel, ruleFor(visitor.app), (chat) => {
    chat.session = newSession();
    enqueueMessage(thread, { ts, text, hadFiles: false, isOpening: false, isRepeat: true }, visitor.cause);
  });
  return {
    ...action,
    author,
    async check() {
      if (ts) text = await currentText(thread, ts);
    },
  };
}
