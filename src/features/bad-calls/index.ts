import { defineFeature, deskPanel } from '../../conversation/feature.js';
import { askingInNewThread } from '../../conversation/slash-command.js';
import { answering } from '../../runtime/action.js';
import { say, STALE } from '../../ui/answers.js';
import { callsCommand } from './command.js';
import { ruleFor, showing, showPrivately } from './show.js';
import { BAD_CALLS, PERIODS } from './spec.js';
import { renderList } from './view.js';
import { askWhy } from './why.js';

export { listingCalls } from './served.js';

/** `/arc calls`: the live calls that show a sign of trouble, with a way from each to Arc. */
export const badCalls = defineFeature(BAD_CALLS, {
  commands: [callsCommand],
  deskEntries: {
    'list-calls': {
      from: 'person',
      route: (desk, { app, query, root }, visitor) => showing(desk, app, query, visitor, root),
    },
  },
  deskPanels: {
    'bad-calls': deskPanel({
      render: renderList,
      buttons: {
        why: (desk, list, { visitor, index = 0 }) => ({
          may: 'listen',
          app: list.app.name,
          run: () => askWhy(desk, list, index, visitor),
        }),
        period(desk, { app, query }, { visitor, index = 0 }) {
          const period = PERIODS[index]?.name;
          if (!period || query.kind !== 'recent') return answering(STALE);
          return showing(desk, app.name, { ...query, period }, visitor);
        },
        refresh: (desk, { app, query }, { visitor }) => showing(desk, app.name, query, visitor),
        page: (desk, list, { visitor, index: page = 0 }) => ({
          may: ruleFor(list.query),
          app: list.app.name,
          run: () => showPrivately(desk, { ...list, id: desk.newPanelId(), page, above: undefined }, visitor),
        }),
        ask(desk, { query }, { visitor }) {
          if (query.kind !== 'recent' || !query.asTyped) return answering(STALE);
          const action = askingInNewThread(desk, query.asTyped, visitor);
          return { ...action, run: async () => (await action.run()) ?? say('Sent to Arc.') };
        },
      },
    }),
  },
});
