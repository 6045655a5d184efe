import { describe, expect, test } from 'vitest';
import { CHECKS, LATER } from './checks/index.js';
import { FORMATS, type Engine, type Format } from './fixture.js';
import { statesOf, type StateName } from './states/index.js';
import { afterRelease, type Upgrade } from './upgrade.js';

/** Format 2 stores timers of up to a minute, which would otherwise run out while the test waits. */
const DOWNTIME_MS: Record<Format, number> = { 1: 0, 2: 65_000 };

/** What happens while no bot runs. */
const MEANWHILE: Partial<Record<StateName, (w: Upgrade) => unknown>> = {
  'late-look': listLateEntry,
  'late-look-from-1': listLateEntry,
};

/** It was made during the turn. */
function listLateEntry({ google }: Upgrade) {
  const { createTime } = google.app.changelogs.at(-1)!;
  Object.assign(google.change('tools/late', { displayName: 'Late' }, google.principal), { createTime });
}

/** In these a turn fails, which the bot may log as an error. */
const FAILING: StateName[] = ['sent-and-lost', 'frozen-lock-denied'];

/** Today's bot on what each release left behind. */
export function releasedStates(engine: Engine): void {
  describe.each(FORMATS)('format %i', (format) => {
    describe.each(statesOf(format))('%s', (state) => {
      test.each(Object.entries(CHECKS[state]))('%s', async (_name, check) => {
        const w = await afterRelease(engine, format, state, { downtimeMs: DOWNTIME_MS[format] });
        MEANWHILE[state]?.(w);
        await w.start();
        await check(w);
        expect(w.logs.filter((line) => line.severity === 'ERROR' && !FAILING.includes(state))).toEqual([]);
      });

      test.for(LATER.filter((later) => later.state === state))(
        '$hours hours later, $name',
        async ({ hours, check }) => {
          const w = await afterRelease(engine, format, state, { downtimeMs: hours * 3_600_000 });
          w.endSlowTurns();
          await w.start();
          await check(w);
        },
      );
    });
  });
}
