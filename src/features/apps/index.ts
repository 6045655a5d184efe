import { defineFeature } from '../../conversation/feature.js';
import { isQuestion } from '../../ui/normalise.js';
import { listApps } from './list.js';
import { matchingApps } from './names.js';
import { APPS } from './spec.js';
import { accessToUse, useApp } from './use.js';

export { leadingApp, leadingApps } from './leading.js';
export { usableApps } from './list.js';
export { accessToRead, appMeant, loadNames, namedApp, namesAnApp } from './names.js';

/** Lists the bot's apps, and binds a channel or a DM to one. */
export const apps = defineFeature(APPS, {
  commands: [
    { word: 'apps', about: 'the apps that you may use', may: 'use', anyApp: true, run: listApps },
    {
      word: 'use',
      usage: '<app>',
      about: 'choose the app for new threads here; in a channel, its editors may',
      may: 'use',
      anyApp: true,
      actsAtOnce: true,
      fits: async (desk, call) => !/\s/.test(call.argument) || (await matchingApps(desk, call)).length > 0,
      // In a session, "use prod" answers Arc.
      isMeant: async (lane, call, isInSession) =>
        !isInSession && !isQuestion(call.typed) && (await matchingApps(lane, call)).length > 0,
      access: accessToUse,
      run: useApp,
    },
  ],
});
