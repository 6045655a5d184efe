import { defineFeature, deskPanel } from '../../conversation/feature.js';
import { askingInNewThread } from '../../conversation/slash-command.js';
import { answering, type Answer } from '../../runtime/action.js';
import { say, STALE } from '../../ui/answers.js';
import { announce } from './announce.js';
import { freezeApp, freezeCommands, unfreezeApp } from './commands.js';
import { FREEZE } from './spec.js';
import { switchLane } from './switch.js';
import { explainFreeze, showEnd, showStart, stoppingTurn } from './threads.js';
import { renderLockOffer, renderOffer } from './view.js';

export { freezeBlocks } from './status.js';
export { wakeSwitches } from './switch.js';

/** The off switch: `/arc freeze` and `/arc unfreeze`. What a freeze forbids is decided in studio/gate. */
export const freeze = defineFeature(FREEZE, {
  lanes: [switchLane],
  commands: freezeCommands,
  steps: { beforeEnd: explainFreeze },
  entries: {
    'freeze-began': { from: 'bot', apply: showStart },
    unfrozen: { from: 'bot', apply: showEnd },
    frozen: {
      from: 'person',
      isUrgent: () => true,
      // The editor is not in this thread, so there is nobody to answer.
      during: (_, __, handle) => handle().then(() => undefined),
      route: (thread, { reference }, visitor) => stoppingTurn(thread, reference, visitor),
    },
  },
  deskEntries: { 'freeze-news': { from: 'bot', apply: announce } },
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
