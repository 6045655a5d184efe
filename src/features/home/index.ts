import { deskLane } from '../../conversation/entries.js';
import { defineFeature } from '../../conversation/feature.js';
import { noteViewer, refreshViewers } from './following.js';
import { publishHome, publishPage } from './page.js';
import { HOME } from './spec.js';
import { pressTask, receiveTask, taskNamed } from './start.js';
import { offerStarterPrompts } from './starter-prompts.js';
import { personStatus, threadStatus } from './status.js';
import { noteVisit, readVisit } from './visit.js';

/** What is going on: App Home with its tasks, the starter prompts of the Messages tab, and `status`. */
export const home = defineFeature(HOME, {
  async receive(event, mail) {
    if (event.kind !== 'tab') return receiveTask(event, mail);
    return mail.send(HOME.deskEntry, deskLane(mail, event.channel, event.id), event.id, { ...event, kind: 'home' });
  },
  steps: { relisted: refreshViewers },
  deskEntries: {
    home: {
      from: 'person',
      hears: (desk, { tab }) => tab === 'home' || desk.part(HOME).services.chat.hasStarterPrompts,
      isNowhere: ({ tab }) => tab === 'home',
      route: (desk, { tab, isRefresh }, visitor) =>
        tab === 'home'
          ? { may: 'use', anyApp: true, run: () => publishHome(desk, visitor, isRefresh) }
          : { may: 'use', run: () => offerStarterPrompts(desk, visitor.cause.principal) },
      // Looking is no request, so a refusal shows on the Home tab and nowhere else.
      async during(desk, { tab, user, channel, isRefresh, started }, handle) {
        if (tab === 'home' && !isRefresh)
          await Promise.all([
            desk.persist(() => noteViewer(desk, user)),
            noteVisit(desk, user, { dm: channel || undefined }),
          ]);
        if (started) await noteVisit(desk, user, { ...(await readVisit(desk, user)), started });
        const refusal = await handle();
        if (refusal && tab === 'home') await publishPage(desk, user, [refusal.blocks]);
      },
    },
    // It only finds a place and passes the task on, to be checked there as its command is.
    'task-press': {
      from: 'person',
      isNowhere: () => true,
      opensForm: (desk, { word }) => typeof taskNamed(desk, word)?.task.takes === 'object',
      route: (desk, press, visitor) => ({ may: 'use', anyApp: true, run: () => pressTask(desk, press, visitor) }),
    },
  },
  commands: [
    {
      word: 'status',
      about: 'what is live, what waits, and your running turns',
      may: 'use',
      anyApp: true,
      run: (desk, { visitor }) => personStatus(desk, visitor),
    },
  ],
  words: [
    {
      word: 'status',
      action: (thread, visitor) => ({ may: 'use', anyApp: true, run: () => threadStatus(thread, visitor) }),
      withoutSession: (thread, visitor) => ({ may: 'use', anyApp: true, run: () => personStatus(thread, visitor) }),
    },
  ],
});
