import { WATCH_LIFE_MS } from '../../../conversation/boards.js';
import type { EntryKinds } from '../../../runtime/entries.js';
import { defineLane } from '../../../runtime/lane-kind.js';
import { lookUp } from '../../../runtime/look-up.js';
import { panelMaker } from '../../../runtime/panels.js';
import { nextMonday } from '../digest/monday.js';
import { renderDigest } from '../digest/view.js';
import { WATCH_KIND, watchEntry, type WatchEntry } from '../mail.js';
import { goingBack, noteUsed } from './going-back.js';
import { watchPanel } from './panels.js';
import { postingChores, showTroubles, takeItem } from './posting.js';
import { recoverWatch, rejoinChores, watchRestored } from './recover.js';
import { renderItem, renderTrouble } from './view.js';
import { accountOf, Watch, watchRecord } from './watch.js';
import { digestChores, nextDigestAt } from './weekly.js';
import { askWhy } from './why.js';

/** On a channel that watches already, this hands the watch to a new setter, and loses nothing that waits. */
async function begin(watch: Watch, { cause, mark }: Extract<WatchEntry, { kind: 'watch' }>): Promise<void> {
  const { record, place, id: app } = watch;
  const { by, principal, at } = cause;
  const inUtc = { dueAt: nextMonday(Date.now(), 'UTC'), zone: 'UTC' };
  const { dueAt, zone } = (await lookUp(watch, () => nextDigestAt(watch, cause))) ?? inUtc;
  await watch.list();
  watch.tellReader({ kind: 'join', channel: place.channel, principal, mark, at });
  record.setter = cause;
  record.digest = { dueAt };
  if (record.denied) record.denied.retryAt = 0;
  watch.audit({ kind: 'watch', user: by.id, app, outcome: 'set' });
  const account = accountOf(cause) ? ` It reads under ${by.name}’s Google account.` : '';
  watch.notice(
    `👀 ${by.name} set this channel to follow ${watch.titleFor(cause)}. It will hear of changes made outside Slack or with no approval, deployments, restores, freezes, and evaluation runs that got worse. A digest comes on Mondays at 9:00 (${zone}).${account} /arc unwatch ends this.`,
  );
}

const entries: EntryKinds<Watch, WatchEntry> = {
  watch: { from: 'bot', apply: begin },
  unwatch: {
    from: 'bot',
    async apply(watch, { cause }) {
      if (!watch.record.setter) return;
      await watch.end(cause.by.id, 'ended');
      watch.notice(`${cause.by.name} stopped this channel’s feed of ${watch.titleFor(cause)}.`);
    },
  },
  item: { from: 'bot', apply: (watch, { item }) => takeItem(watch, item) },
  rejoin: { from: 'bot', apply: ({ record }) => void (record.owesJoin = !!record.setter) },
  troubles: {
    from: 'bot',
    apply(watch, { troubles }) {
      watch.record.troubles = troubles;
      showTroubles(watch);
    },
  },
};

const panel = panelMaker<Watch>();

const panels = {
  item: panel({
    render: renderItem,
    keepsButton: () => true,
    buttons: {
      why: (watch, item, press) => ({ may: 'ask', run: () => askWhy(watch, item, press) }),
      rollback: goingBack,
    },
    used: noteUsed,
  }),
  trouble: panel({ render: renderTrouble, isOpen: ({ endedAt, isMoot }) => !endedAt && !isMoot, buttons: {} }),
  digest: panel({ render: renderDigest, buttons: {} }),
};

export const watchLane = defineLane({
  name: WATCH_KIND,
  class: Watch,
  record: watchRecord,
  entries: [[watchEntry, entries]],
  panels: [[watchPanel, panels]],
  lifeMs: () => WATCH_LIFE_MS,
  recover: recoverWatch,
  restored: watchRestored,
  chores(watch) {
    const { setter } = watch.record;
    return setter
      ? [...postingChores(watch, setter), ...digestChores(watch, setter), ...rejoinChores(watch, setter)]
      : [];
  },
});
