import type { Desk } from '../../conversation/desk.js';
import { defineFeature, deskPanel } from '../../conversation/feature.js';
import { askingInNewThread } from '../../conversation/slash-command.js';
import type { Thread } from '../../conversation/thread.js';
import { answering, Refused, type Action, type Answer, type Visitor } from '../../runtime/action.js';
import { say, STALE } from '../../ui/answers.js';
import type { AppLabel } from '../../ui/app-label.js';
import { freezeNewsText, type FreezeNews } from '../../ui/freeze-news.js';
import { freezeApp, freezeCommands, unfreezeApp } from './commands.js';
import { FREEZE } from './spec.js';
import { switchLane } from './switch.js';
import { renderLockOffer, renderOffer } from './view.js';

export { freezeBlocks } from './status.js';

/** Only the turn that the freeze found running: a question that has begun since may go on. */
function stoppingTurn(thread: Thread, reference: string, visitor: Visitor): Action {
  const { turn } = thread;
  if (turn?.reference !== reference) return answering(undefined);
  const stop = thread.stopping(visitor, `${thread.root}/${reference}`);
  function run(): Answer | Promise<Answer> {
    turn?.note(`🧊 ${visitor.name} froze the app.`);
    return stop.run();
  }
  return { ...stop, run };
}

/** Where the bot cannot post, the editor must still learn whether the app is locked. */
async function announce(desk: Desk, app: AppLabel, news: FreezeNews): Promise<void> {
  const text = freezeNewsText(news, app);
  try {
    await desk.postRoot(text);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    const answer = say(`${text}\nArc could not tell the channel: invite it with /invite @Arc.`);
    await desk.part(FREEZE).services.chat.dm(news.by.id, answer, desk.signal);
  }
}

/** The off switch: `/arc freeze` and `/arc unfreeze`. What a freeze forbids is checked in runtime/freezes.ts. */
export const freeze = defineFeature(FREEZE, {
  lanes: [switchLane],
  commands: freezeCommands,
  entries: {
    frozen: {
      from: 'person',
      isUrgent: () => true,
      // The editor is not in this thread, so there is nobody to answer.
      during: (_, __, handle) => handle().then(() => undefined),
      route: (thread, { reference }, visitor) => stoppingTurn(thread, reference, visitor),
    },
  },
  deskEntries: { 'freeze-news': { from: 'bot', apply: (desk, { app, news }) => announce(desk, app, news) } },
  deskPanels: {
    'freeze-offer': deskPanel({
      render: renderOffer,
      buttons: {
        freeze(desk, { id, apps, reason }, { visitor: { cause }, index = 0, triggerId }) {
          const app = apps[index]?.name;
          if (!app) return answering(STALE);
          return {
            may: 'decide',
            app,
            run: () => freezeApp(desk, app, { event: triggerId, cause, offer: id }, reason),
          };
        },
        ask(desk, { question }, { visitor }) {
          if (!question) return answering(STALE);
          const asking = askingInNewThread(desk, question, visitor);
          return { ...asking, run: async (): Promise<Answer> => (await asking.run()) ?? say('Sent to Arc.') };
        },
      },
    }),
    'lock-offer': deskPanel({
      render: renderLockOffer,
      buttons: {
        unlock: (desk, { app: { name } }, { visitor: { cause }, triggerId }) => ({
          may: 'decide',
          app: name,
          run: () => unfreezeApp(desk, name, { event: triggerId, cause }, true),
        }),
      },
    }),
  },
});
