import { z } from 'zod';
import { SESSION_LIFE_MS } from '../process/timing.js';
import { referenceOf, type Panel } from '../slack/writers/view.js';
import type { Chore } from './context.js';
import { copyEntry, copyPanel } from './copies.js';
import { commonEntry, type EntryKinds } from './entries.js';
import { defineLane } from './lane-kind.js';
import { Lane } from './lane.js';
import { panelMaker } from './panels.js';
import { defineSpec } from './spec.js';

const COPIES = defineSpec({ name: 'copies', uses: [], panel: copyPanel });

/** The original must not go on saying that it was sent to a place that will not show it. */
function refusalChores(lane: Lane): Chore[] {
  const { postings } = lane.record;
  return lane
    .part(COPIES)
    .panels('copy')
    .flatMap(({ id, from, key }) => {
      const { refusal: code, delivered } = postings[id] ?? {};
      if (!code || delivered) return [];
      const run = (): void => {
        lane.post(commonEntry, from, { kind: 'copy-refused', key, code, channel: lane.place.channel });
        delete postings[id];
      };
      return [{ key: id, run }];
    });
}

class CopyLane extends Lane {
  override unshowable(panel: Panel, code: string): void {
    const { from, key } = copyPanel.parse(panel);
    this.post(commonEntry, from, { kind: 'copy-refused', key, code, channel: this.place.channel });
  }
}

const entries: EntryKinds<Lane, z.output<typeof copyEntry>> = {
  copy: {
    from: 'bot',
    async apply(lane, { from, key, messages }) {
      const { find, show, update } = lane.part(COPIES);
      const id = `${lane.id}/${referenceOf(key)}`;
      const known = await find('copy', id);
      lane.panels.display.mend();
      if (known) update(known, { messages });
      else show({ type: 'copy', id, from, key, messages });
    },
  },
};

const copy = panelMaker<Lane>()({
  render: ({ messages }: z.output<typeof copyPanel>) => messages,
  keepsButton: () => true,
  buttons: {},
});

/** Shows one lane's panels in another channel. It decides nothing: its buttons belong to the original. */
export const copyLane = defineLane({
  name: 'copy',
  class: CopyLane,
  record: z.object({}),
  entries: [[copyEntry, entries]],
  panels: [[copyPanel, { copy }]],
  lifeMs: () => SESSION_LIFE_MS,
  chores: refusalChores,
});
