import { UNKNOWN_APP } from '../access/rules.js';
import type { Action, Answer, Visitor } from '../runtime/action.js';
import { panelMaker } from '../runtime/panels.js';
import type { PastMessage } from '../slack/history.js';
import { say } from '../ui/answers.js';
import { noticeCrowd } from './crowd.js';
import { currentContent } from './current-words.js';
import { noteFate, writtenTs } from './fates.js';
import { linkedApp } from './linked-app.js';
import { renderHint } from './near-miss.js';
import { noticeAbout } from './quotes.js';
import type { MessageBody } from './request.js';
import type { ThreadLane } from './thread-lane.js';
import { titleFrom } from './typed-text.js';
import { holding } from './which-app.js';

const TAKEN_UP = say('Your message has been taken up as you edited it, so this sent nothing more.');

/** Slack may deliver a message after the "stop" that followed it. */
function wasStopped(thread: ThreadLane, { ts }: MessageBody, user: string): boolean {
  return !!ts && writtenTs(thread, ts) < (thread.record.talk.stoppedTs[user] ?? '');
}

/** Puts a person's words into the thread's queue. The first to do so starts the session. */
export function enqueue(thread: ThreadLane, body: MessageBody, visitor: Visitor, app: string): void {
  const { record } = thread;
  if (wasStopped(thread, body, visitor.id))
    return noticeAbout(
      thread,
      { ...visitor.cause, body },
      (what) => `⏹ ${visitor.name} said stop after ${what}, so that was not sent to Arc.`,
    );
  if (body.button) thread.ensureUnpressed(body.button, visitor.id);
  thread.ensureRoom(visitor.id);
  record.link ??= { starter: visitor.id, app, session: thread.freshSession(app) };
  if (!record.memory.title && record.memory.titledBy !== 'person') {
    const title = titleFrom(thread, body.content.text);
    // Arc's own title stays out if it was made from a question that has been deleted.
    const titledBy = record.memory.used && record.memory.titledBy === 'nobody' ? 'nobody' : undefined;
    record.memory = { ...record.memory, title, titledBy, titleTs: body.ts ?? thread.root };
  }
  if (visitor.id !== record.link.starter) noticeCrowd(thread);
  return thread.own.enqueue(body, visitor.cause);
}

/** The action for a person's words. Where the app is not known, they wait for their author to name it. */
export function asking(thread: ThreadLane, body: MessageBody, visitor: Visitor, app = visitor.app.name): Action {
  const { link, lost } = thread.record;
  if (!link && (lost || app === UNKNOWN_APP)) return holding(thread, body, visitor);
  // In a thread that has an app, the check comes when the request does, and its reply tells everybody there.
  return { may: 'ask', app, anyApp: !!link, run: () => enqueue(thread, body, visitor, app) };
}

/** The same, where a link may choose the app of a new thread. `first` is the thread's first message. */
export async function askingByLink(
  thread: ThreadLane,
  body: MessageBody,
  visitor: Visitor,
  first?: PastMessage,
): Promise<Action> {
  const app = thread.record.link?.app ?? (await linkedApp(thread, body.content, visitor.app.name, first));
  return asking(thread, body, visitor, app);
}

export const threadHintKind = panelMaker<ThreadLane>()({
  render: renderHint,
  buttons: {
    ask(thread, { content, ts, id }, { visitor }) {
      const body: MessageBody = { kind: 'message', content, ts };
      const action = asking(thread, body, visitor);
      async function check(): Promise<void> {
        await action.check?.();
        if (ts) body.content = await currentContent(thread, ts);
      }
      const { talk } = thread.record;
      async function run(): Promise<Answer> {
        if (talk.askedAnyway !== id) {
          if (ts && talk.fates[ts] === 'spent') return TAKEN_UP;
          await action.run();
          if (ts) noteFate(thread, ts, 'spent');
        }
        talk.askedAnyway = id;
        return say(thread.record.link ? 'Sent to Arc.' : 'One more step: see the question in the thread.');
      }
      return { ...action, check, run };
    },
  },
});
