import type { Action, Answer, Visitor } from '../runtime/action.js';
import { panelMaker } from '../runtime/panels.js';
import { say } from '../ui/answers.js';
import { noticeCrowd } from './crowd.js';
import { currentContent } from './current-words.js';
import { linkedApp } from './linked-app.js';
import { renderHint } from './near-miss.js';
import type { MessageBody } from './request.js';
import type { ThreadLane } from './thread-lane.js';
import { titleFrom } from './typed-text.js';

/** Slack may deliver a message after the "stop" that followed it. */
function wasStopped({ record: { talk } }: ThreadLane, { ts }: MessageBody, user: string): boolean {
  return !!ts && ts < (talk.stoppedTs[user] ?? '');
}

/** Puts a person's words into the thread's queue. The first to do so starts the session. */
export function asking(thread: ThreadLane, body: MessageBody, visitor: Visitor, app = visitor.app.name): Action {
  const { record } = thread;
  function run(): Answer {
    if (wasStopped(thread, body, visitor.id))
      return thread.notice(
        `⏹ ${visitor.name} said stop after ${thread.kindOf(body).describe(thread, body, visitor)}, so that was not sent to Arc.`,
      );
    if (body.button) thread.ensureUnpressed(body.button, visitor.id);
    thread.ensureRoom(visitor.id);
    record.link ??= { starter: visitor.id, app, session: thread.freshSession(app) };
    if (!record.memory.title && record.memory.titledBy !== 'person') {
      const title = titleFrom(thread, body.content.text);
      record.memory = { ...record.memory, title, titledBy: undefined, titleTs: body.ts ?? thread.root };
    }
    if (visitor.id !== record.link.starter) noticeCrowd(thread);
    return thread.own.enqueue(body, visitor.cause);
  }
  // In a thread that has an app, the check comes when the request does, and its reply tells everybody there.
  return { may: 'ask', app, anyApp: !!record.link, run };
}

/** The same, where a link may choose the app of a new thread. */
export async function askingByLink(thread: ThreadLane, body: MessageBody, visitor: Visitor): Promise<Action> {
  const isReply = (body.upTo ?? body.ts ?? thread.root) !== thread.root;
  const app = thread.record.link?.app ?? (await linkedApp(thread, body.content, visitor.app.name, isReply));
  return asking(thread, body, visitor, app);
}

export const threadHintKind = panelMaker<ThreadLane>()({
  render: renderHint,
  buttons: {
    ask(thread, { content, ts, id }, { visitor }) {
      const body: MessageBody = { kind: 'message', content, ts };
      const action = asking(thread, body, visitor);
      async function check(): Promise<void> {
        if (ts) body.content = await currentContent(thread, ts);
      }
      const { talk } = thread.record;
      async function run(): Promise<Answer> {
        if (talk.askedAnyway !== id) await action.run();
        talk.askedAnyway = id;
        return say('Sent to Arc.');
      }
      return { ...action, check, run };
    },
  },
});
