import { defineFeature, deskPanel } from '../../conversation/feature.js';
import { changesCommand, showDiff, showPage, showPrivately, UNREADABLE } from './command.js';
import { exporting, exportKind } from './export.js';
import { journalLane } from './journal-lane.js';
import { HISTORY } from './panel.js';
import { renderDiff, renderPage } from './view.js';

export { startJournals } from './journal-lane.js';

/** `/arc changes`: who changed what in an app, from its ledger, and the export of its journal. */
export const history = defineFeature(HISTORY, {
  commands: [changesCommand],
  lanes: [journalLane],
  deskPanels: {
    changes: deskPanel({
      render: renderPage,
      buttons: {
        diff: (desk, page, { visitor, index = 0 }) => ({
          may: 'use',
          app: page.app.name,
          run: () => showDiff(desk, page, index, visitor.cause),
        }),
        older: (desk, { app, trail, next }, { visitor }) => ({
          may: 'use',
          app: app.name,
          ifRefused: UNREADABLE,
          run: () => showPage(desk, app.name, next ? [...trail, next] : trail, visitor.cause),
        }),
        newer: (desk, { app, trail }, { visitor }) => ({
          may: 'use',
          app: app.name,
          ifRefused: UNREADABLE,
          run: () => showPage(desk, app.name, trail.slice(0, -1), visitor.cause),
        }),
        export: (desk, { app }, { visitor }) =>
          exporting({ app }, () => showPrivately(desk, { type: 'export', id: desk.newPanelId(), app }, visitor.cause)),
      },
    }),
    export: exportKind,
    'change-diff': deskPanel({
      render: renderDiff,
      buttons: {
        back: (desk, { page }, { visitor }) => ({
          may: 'use',
          app: page.app.name,
          run: () => showPrivately(desk, page, visitor.cause),
        }),
      },
    }),
  },
});
