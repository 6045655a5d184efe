import { answering, type Action } from '../../../runtime/action.js';
import type { Press, Use } from '../../../runtime/panels.js';
import { STALE } from '../../../ui/answers.js';
import { rollingBackUnder } from '../../rollback/index.js';
import type { Line } from '../news.js';
import type { ItemPanel } from './panels.js';
import type { Watch } from './watch.js';

const MOST_RELEASES = 5;

/** The item's latest release of each deployment. The bot's own Roll back is none. */
export function releasesIn({ news }: ItemPanel): Line[] {
  const lines = news.kind === 'changes' ? news.lines.toSorted((a, b) => a.sequence - b.sequence) : [];
  const latest = new Map(lines.filter(({ deployment }) => deployment).map((line) => [line.deployment?.id, line]));
  return [...latest.values()]
    .filter(({ credit }) => credit.kind !== 'write' || credit.approvers)
    .slice(0, MOST_RELEASES);
}

/** `index` is the release's place among `releasesIn`. */
export function goingBack(watch: Watch, item: ItemPanel, { visitor, button, index = -1 }: Press): Action {
  const { deployment, sequence } = releasesIn(item)[index] ?? {};
  if (!deployment) return answering(STALE);
  const released = typeof deployment.versions === 'object' ? deployment.versions.to : undefined;
  const from = { ...button, index: sequence, lane: watch.name };
  const wish = { app: watch.id, deployment: deployment.id, released, from };
  return rollingBackUnder(watch, visitor, wish, () => watch.panels.display.written(item));
}

export function noteUsed(watch: Watch, item: ItemPanel, { verb, index: sequence = 0, by }: Use): void {
  const others = (item.rolledBack ?? []).filter((each) => each.sequence !== sequence);
  if (verb === 'rollback') watch.own.update(item, { rolledBack: [...others, { sequence, by: by.name }] });
  else if (verb === 'why') watch.own.update(item, { askedBy: item.askedBy ?? by.name });
}
