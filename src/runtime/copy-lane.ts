import { z } from 'zod';
import { SESSION_LIFE_MS } from '../process/timing.js';
import { referenceOf } from '../slack/writers/view.js';
import type { Chore } from './context.js';
import { copyEntry, copyPanel } from './copies.js';
import { commonEntry, type EntryKinds } from './entries.js';
import { defineLane } from './lane-kind.js';
import { Lane } from './lane.js';
import { addressOf } from './mail.js';
import { panelMaker } from './panels.js';
import { defineSpec } from './spec.js';

const COPIES = defineSpec({ name: 'copies', uses: [], panel: copyPanel });

/** Shows one lane's panels in another channel. It decides nothing: its buttons belong to the original. */
class CopyLane extends Lane {
  protected get lifeMs(): number {
    return SESSION_LIFE_MS;
  }

  appInUse(): Promise<never> {
    return Promise.reject(new Error('nobody acts on the lane of a copy'));
  }

  /** The original must not go on saying that it was sent to a place that will not show it. */
  override chores(): Chore[] {
    const { postings } = this.record;
    return this.part(COPIES)
      .panels('copy')
      .flatMap(({ id, from, key }) => {
        const { refusal: code, delivered } = postings[id] ?? {};
        if (!code || delivered) return [];
        const run = async (): Promise<void> => {
          await this.services.mail.send(commonEntry, from, crypto.randomUUID(), { kind: 'copy-refused', key, code });
          delete postings[id];
        };
        return [{ key: id, run }];
      });
  }
}

const entries: EntryKinds<CopyLane, z.output<typeof copyEntry>> = {
  copy: {
    from: 'bot',
    async apply(lane, { from, key, messages }) {
      const { find, show, update } = lane.part(COPIES);
      const id = `${addressOf(lane.name).id}/${referenceOf(key)}`;
      const known = await find('copy', id);
      lane.panels.display.mend();
      if (known) update(known, { messages });
      else show({ type: 'copy', id, from, key, messages });
    },
  },
};

const copy = panelMaker<CopyLane>()({
  render: ({ messages }: z.output<typeof copyPanel>) => messages,
  keepsButton: () => true,
  buttons: {},
});

export const copyLane = defineLane<object>({
  name: 'copy',
  record: z.object({}),
  entries: [[copyEntry, entries]],
  panels: [[copyPanel, { copy }]],
  specs: [],
  open: (opening) => new CopyLane(opening, { channel: addressOf(opening.lease.lane).channel }),
});
