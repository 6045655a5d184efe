import type { LanePanels } from '../runtime/lane-panels.js';
import type { Panel } from '../slack/writers/view.js';
import type { ThreadRecord } from './thread-record.js';

const MOST_KEPT = 200;

/** The session's latest panels that an export lists. Finished ones leave the thread's record, so it needs this list. */
export class KeptPanels {
  constructor(
    private readonly record: Pick<ThreadRecord, 'kept'>,
    private readonly panels: LanePanels,
  ) {}

  add({ type, id }: Panel): void {
    this.record.kept = [...this.record.kept, { type, id, at: Date.now() }].slice(-MOST_KEPT);
  }

  /** Oldest first. */
  ids(type: string): string[] {
    return this.record.kept.flatMap((each) => (each.type === type ? [each.id] : []));
  }

  /** As they stand now, oldest first. */
  async markdown(): Promise<{ at: number; markdown: string }[]> {
    const { record, panels } = this;
    const found = await Promise.all(record.kept.map(async ({ id, at }) => ({ at, panel: await panels.find(id) })));
    return found.flatMap(({ at, panel }) => {
      const markdown = panel && panels.kindOf(panel).markdown?.(panel);
      return markdown ? [{ at, markdown }] : [];
    });
  }
}
