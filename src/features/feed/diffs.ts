import { z } from 'zod';
import { HOUR_MS } from '../../process/timing.js';
import type { EntryKinds } from '../../runtime/entries.js';
import { defineLane } from '../../runtime/lane-kind.js';
import type { LaneRecord } from '../../runtime/lane-record.js';
import { Lane } from '../../runtime/lane.js';
import { panelMaker } from '../../runtime/panels.js';
import type { App } from '../../studio/app.js';
import { diffOf } from '../../studio/compare/moves.js';
import { creditIn, dependentsSentence, diffFence, MARKDOWN } from '../../studio/wording.js';
import { clip, context, literal, plain, plural, type Message } from '../../ui/blocks.js';
import type { Pager } from '../../ui/markdown/pager.js';
import { pack } from '../../ui/pack.js';
import { DIFFS_KIND, diffsEntry, diffsSchema } from './mail.js';
import { byWeight, type Line } from './news.js';
import { lineTitle } from './wording.js';

// An item's thread has no session until somebody asks, so a small lane of its own posts the diffs there.

const MOST_DIFFS = 20;
const MOST_DIFF_CHARS = 6_000;
const MOST_CHARS = 20_000;

const diffsPanel = diffsSchema.extend({ type: z.literal('diffs'), id: z.string() });
type DiffsPanel = z.output<typeof diffsPanel>;

/** Has the diffs of these changes posted under `root`, in the lane's channel. Doing so twice counts once. */
export async function sendDiffs(app: App, root: string, lines: Line[]): Promise<void> {
  const { lane, mail } = app;
  const chosen = lines.toSorted(byWeight).slice(0, MOST_DIFFS);
  const mostChars = Math.min(MOST_DIFF_CHARS, Math.floor(MOST_CHARS / chosen.length));
  const diffs = await Promise.all(
    lines.map(async (line) => chosen.includes(line) && diffOf(app, { ...line, move: line.deployment?.versions })),
  );
  const changes = lines
    .map((line, index) => ({ ...line, diff: diffs[index] ? clip(diffs[index], mostChars) : undefined }))
    .toSorted((a, b) => a.sequence - b.sequence);
  const isCut = lines.length > chosen.length || diffs.some((diff) => diff && diff.length > mostChars);
  const to = mail.lane({ kind: DIFFS_KIND, channel: lane.place.channel, id: root });
  const id = `diffs-${lines[0]?.sequence}-${lines.length}`;
  await lane.persist(() => mail.send(diffsEntry, to, id, { kind: 'diffs', changes, isCut }));
}

function renderDiffs({ changes, isCut }: DiffsPanel, _: unknown, pager: Pager): Message[] {
  // The item names a single maker, and is corrected if that was a guess.
  const hasSeveral = new Set(changes.map(({ credit }) => JSON.stringify(credit))).size > 1;
  const parts = changes.flatMap((change) => {
    const who = hasSeveral && !change.isGuess ? ` · ${creditIn(MARKDOWN, change.credit)}` : '';
    const dependents = dependentsSentence(change);
    return [
      `**${literal(lineTitle(change))}**${who}`,
      ...(dependents ? [literal(dependents)] : []),
      ...(change.diff ? [diffFence(change.diff)] : []),
    ];
  });
  const summary = `The details of ${plural(changes.length, 'change')}`;
  const note = isCut ? `${summary}, shortened. /arc changes, with the app’s name, opens each diff.` : summary;
  return pack(summary, pager.pages(parts.join('\n\n')), [context(plain(note))]);
}

/** `listed` are the changes that the thread has. After a crash they may come again, in a burst that has grown. */
const diffsRecord = z.object({ listed: z.array(z.number()).default([]) });

type Diffs = Lane<LaneRecord & z.output<typeof diffsRecord>>;

const entries: EntryKinds<Diffs, z.output<typeof diffsEntry>> = {
  diffs: {
    from: 'bot',
    apply(lane, { changes: sent, isCut }) {
      const { listed } = lane.record;
      const changes = sent.filter(({ sequence }) => !listed.includes(sequence));
      if (changes.length === 0) return;
      listed.push(...changes.map(({ sequence }) => sequence));
      const panel: DiffsPanel = { type: 'diffs', id: lane.newPanelId(), changes, isCut };
      lane.panels.display.show(panel);
    },
  },
};

export const diffsLane = defineLane({
  name: DIFFS_KIND,
  record: diffsRecord,
  entries: [[diffsEntry, entries]],
  panels: [[diffsPanel, { diffs: panelMaker<Diffs>()({ render: renderDiffs, buttons: {} }) }]],
  isInThread: true,
  lifeMs: () => 26 * HOUR_MS,
});
