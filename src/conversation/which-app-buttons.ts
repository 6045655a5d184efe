import { answering, Refused, type Action, type Answer, type Visitor } from '../runtime/action.js';
import { panelMaker, type Press } from '../runtime/panels.js';
import { say, STALE } from '../ui/answers.js';
import { appTitle } from '../ui/app-label.js';
import { named } from '../ui/normalise.js';
import { enqueue } from './asking.js';
import { currentContent } from './current-words.js';
import { relink } from './recall.js';
import type { MessageBody } from './request.js';
import type { ThreadLane } from './thread-lane.js';
import { openQuestions, renderWhichApp, WHICH_APP, type WhichApp } from './which-app.js';

/** Only its author knows what a message meant, so not even an editor may answer for them. */
function refusing({ asker, outcome }: WhichApp, visitor: Visitor): Action | undefined {
  if (outcome) return answering(STALE);
  if (asker.id === visitor.id) return undefined;
  return answering(say(`Only ${asker.name} can answer this. To ask something yourself, mention Arc.`));
}

/** As they read now, and without those that have been deleted. */
async function currentBodies(thread: ThreadLane, held: MessageBody[]): Promise<MessageBody[]> {
  const bodies = await Promise.all(
    held.map(async (body) => {
      try {
        return body.ts ? { ...body, content: await currentContent(thread, body.ts) } : body;
      } catch (error) {
        if (error instanceof Refused) return [];
        throw error;
      }
    }),
  );
  return bodies.flat();
}

function choosing(
  thread: ThreadLane,
  panel: WhichApp,
  { visitor, index = 0 }: Pick<Press, 'visitor' | 'index'>,
): Action {
  const { update } = thread.part(WHICH_APP);
  const app = panel.apps[index];
  const { link } = thread.record;
  if (!app) return answering(STALE);
  if (link && link.app !== app.name) {
    const chosen = appTitle(thread.labelOf(link.app, visitor.cause.principal));
    return answering(say(`This thread has been set to ${chosen} since. For ${appTitle(app)}, ask in a new thread.`));
  }
  let bodies: MessageBody[] = [];
  const check = async (): Promise<void> => void (bodies = await currentBodies(thread, panel.held));
  const run = (): Answer => {
    if (bodies.length === 0) {
      update(panel, { outcome: 'cancelled' });
      return say('That message has been deleted, so nothing was sent to Arc.');
    }
    thread.ensureRoom(visitor.id);
    relink(thread, app.name, visitor.id);
    update(panel, { outcome: app });
    for (const body of bodies) enqueue(thread, body, visitor, app.name);
    return undefined;
  };
  return { may: 'ask', app: app.name, check, run };
}

/** People answer a question by typing, too. Kept as a request, the app's name would go to Arc. */
export function choosingByName(thread: ThreadLane, words: string, visitor: Visitor): Action | undefined {
  const question = openQuestions(thread).find(({ asker }) => asker.id === visitor.id);
  const [app, namesake] = named(question?.apps ?? [], words, ({ label }) => [label, `use ${label}`]);
  if (!question || !app || namesake) return undefined;
  return choosing(thread, question, { visitor, index: question.apps.indexOf(app) });
}

export const whichAppKind = panelMaker<ThreadLane>()({
  render: renderWhichApp,
  isOpen: ({ outcome }) => !outcome,
  buttons: {
    app: (thread, panel, press) => refusing(panel, press.visitor) ?? choosing(thread, panel, press),
    drop: (thread, panel, { visitor }) =>
      refusing(panel, visitor) ?? {
        may: 'use',
        anyApp: true,
        run: () => thread.part(WHICH_APP).update(panel, { outcome: 'cancelled' }),
      },
  },
});
