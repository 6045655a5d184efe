import { defineFeature } from '../../conversation/feature.js';
import { alarmKind, raiseAlarm } from './alarm.js';
import { ROLLBACKS } from './spec.js';
import { choiceAtDesk, choiceInThread, rollbackCommand, rollbackWord, takeHandedOver } from './start.js';
import { ROLLBACK } from './write.js';

export { noteMoved, rollingBack, rollingBackUnder } from './start.js';

/** Has a deployment serve a version that it served before, whoever moved it on. */
export const rollback = defineFeature(ROLLBACKS, {
  writes: [ROLLBACK],
  commands: [rollbackCommand],
  words: [rollbackWord],
  entries: {
    'rollback-asked': { from: 'person', route: takeHandedOver },
    alarm: { from: 'bot', apply: raiseAlarm },
  },
  panels: { 'rollback-choice': choiceInThread, alarm: alarmKind },
  deskPanels: { 'rollback-choice': choiceAtDesk },
});
