import type { Answer, Visitor } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { summarise } from '../../studio/compare/summary.js';
import { appTitle } from '../../ui/app-label.js';
import { oneLine, type Message } from '../../ui/blocks.js';
import { sendPrivateFile } from '../files/index.js';
import { comparisonFile } from './comparison-view.js';
import { itemOf, obstacleTo, readDrafts, readOrRefuse, type Drafts } from './drafts.js';
import { CARRY, MOST_OFFERED, type Apps, type Comparison, type Labels } from './spec.js';

const MOST_LISTED = 8;
const MOST_SETTINGS = 6;
const MOST_VALUE_CHARS = 200;

function labelsOf(lane: LaneContext, { from, to }: Apps, { cause: { principal } }: Visitor): Labels {
  return { from: lane.labelOf(from, principal), to: lane.labelOf(to, principal) };
}

/** The private answer that shows a comparison, under `lead` if there is one. */
export async function showDrafts(
  lane: LaneContext,
  apps: Apps,
  drafts: Drafts,
  visitor: Visitor,
  lead?: Answer,
): Promise<Message> {
  const { differences, apart, ambiguous } = drafts;
  const offered = differences.filter((each) => !obstacleTo(each));
  const barred = differences.flatMap((each) => {
    const obstacle = obstacleTo(each);
    return obstacle ? { type: each.type, name: each.name, path: each.path, obstacle } : [];
  });
  const short = (value: string | undefined): string | undefined => value && oneLine(value, MOST_VALUE_CHARS);
  const panel: Comparison = {
    type: 'stage-diff',
    id: lane.newPanelId(),
    ...labelsOf(lane, apps, visitor),
    changes: summarise(differences),
    offered: offered.slice(0, MOST_OFFERED).map(itemOf),
    barred: barred.slice(0, MOST_LISTED),
    apart: apart.slice(0, MOST_SETTINGS).map((each) => ({ ...each, from: short(each.from), to: short(each.to) })),
    ambiguous: ambiguous.slice(0, MOST_LISTED),
    totals: {
      offered: offered.length,
      deletions: differences.filter(({ action }) => action === 'Delete').length,
      barred: barred.length,
      apart: apart.length,
      ambiguous: ambiguous.length,
    },
  };
  const shown = await lane.part(CARRY).privately(panel, { user: visitor.id, channel: visitor.cause.channel });
  return lead ? { ...lead, blocks: [...lead.blocks, ...shown.blocks] } : shown;
}

export async function compareApps(lane: LaneContext, apps: Apps, visitor: Visitor): Promise<Message> {
  return showDrafts(lane, apps, await readDrafts(lane, apps, visitor.cause.principal, readOrRefuse), visitor);
}

/** The answer takes the comparison's place, so it shows that again, from the same read as the file. */
export async function sendWhole(lane: LaneContext, apps: Apps, visitor: Visitor): Promise<Message> {
  const drafts = await readDrafts(lane, apps, visitor.cause.principal, readOrRefuse);
  const labels = labelsOf(lane, apps, visitor);
  const text = comparisonFile(labels, drafts);
  const intro = `The drafts of ${appTitle(labels.from)} (+) and ${appTitle(labels.to)} (-), as they are now:`;
  const name = `Drafts of ${labels.from.label} and ${labels.to.label}.diff`;
  const lead = text ? await sendPrivateFile(lane, visitor.id, { name, text, intro }) : undefined;
  return showDrafts(lane, apps, drafts, visitor, lead);
}
