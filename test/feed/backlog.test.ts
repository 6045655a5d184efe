import { describe, expect, test } from 'vitest';
import { accounts, AGENT, changing, GUARDRAIL } from '../bot/changing.js';
import { held, seedPoints } from '../bot/versions.js';
import { gate, type World } from '../world.js';
import { item, items, looked, watching } from './watching.js';

type Call = World['google']['calls'][number];

const hasBodies = ({ method, query }: Call) => method === 'changelogs.list' && query.fields!.includes('newResource');
const pagesRead = (w: World) => w.google.calls.filter((call) => hasBodies(call) && call.httpStatus === 200);

function gain(w: World, count: number) {
  for (let index = 0; index < count; index++) w.google.change(GUARDRAIL, { description: `Edit ${index}` });
}

/** Entries that change nothing, and so cost little. */
function pad(w: World, count: number) {
  for (let index = 0; index < count; index++) w.google.app.log('versions', undefined, undefined, 'ci@example.com');
}

/** Holds every read of bodies but the first of each gap, until it is opened. */
function holdBacklog(w: World) {
  const { open, opened } = gate();
  let isHeld = false;
  w.google.fault = (call) => {
    if (!hasBodies(call) || !call.query.pageToken) return undefined;
    isHeld = true;
    return opened.then(() => undefined);
  };
  return { open, reached: () => expect.poll(() => isHeld).toBe(true) };
}

describe('a backlog from while the bot was down', () => {
  test('becomes one item, and a question gets its receipt and its Undo meanwhile', async () => {
    const w = await watching({ timing: { feedMs: 400 } });
    await w.stop();
    gain(w, 350);
    const backlog = holdBacklog(w);
    await w.start();
    await backlog.reached();

    const thread = w.ask('change');
    await w.slack.click(await w.offering(thread, 'Undo'), 'Undo');
    await w.slack.click(await w.offering(thread, 'Restore'), 'Restore');
    await w.shown(thread, 'Restored by');
    expect(items(w)).toEqual([]);

    backlog.open();
    await item(w, 'And 251 more changes');
    await looked(w, 2);
    expect(items(w).map(({ text }) => /Undo by|more changes|skipped/.exec(text)?.[0])).toEqual([
      'more changes',
      'Undo by',
    ]);
    expect(accounts(w).slice(0, 351)).toEqual([...Array(350).fill('elsewhere'), 'unapproved changes UEDITOR']);
  });

  test('goes on at its page after a 429 and after a restart', async () => {
    const w = await watching({ timing: { feedMs: 400 } });
    await w.stop();
    gain(w, 450);
    let refusals = 0;
    w.google.fault = (call) => {
      if (!hasBodies(call)) return undefined;
      if (pagesRead(w).length === 1 && refusals++ < 6) return { error: 'RESOURCE_EXHAUSTED' };
      return pagesRead(w).length === 3 ? { error: 'UNAVAILABLE' } : undefined;
    };
    await w.start();
    await item(w, 'The feed cannot read the changes');
    await w.stop();
    w.google.fault = undefined;
    await w.start();
    await item(w, 'And 350 more changes');
    expect(pagesRead(w)).toHaveLength(5);
    expect(accounts(w)).toEqual(Array(450).fill('elsewhere'));
  });

  test('leaves a third of the budget to people', async () => {
    const w = await watching({ timing: { feedMs: 2_000 } });
    await w.stop();
    gain(w, 600);
    w.google.behaviour.maxPageSize = 10;
    const before = w.google.calls.length;
    await w.start({ ARC_READS_PER_MINUTE: '60' });
    await expect.poll(() => pagesRead(w).length).toBeGreaterThan(25);
    await w.offering(w.ask('change'), 'Undo');
    expect(w.google.calls.slice(before).filter(hasBodies).length).toBeLessThan(45);
  });

  test('of over 5,000 entries loses its oldest, and the channel is told once', async () => {
    const w = await watching({ timing: { feedMs: 400 } });
    await w.stop();
    w.google.change(AGENT, { description: 'The oldest' });
    pad(w, 5_000);
    w.google.change(GUARDRAIL, { description: 'The newest' });
    await w.start();
    await item(w, 'Updated guardrail');
    await looked(w, 2);
    expect(items(w).map(({ text }) => text)).toEqual([
      expect.stringMatching(/The feed skipped some changes.*more than the 5,000/s),
      expect.not.stringContaining('Updated agent'),
    ]);
  }, 60_000);

  test('is read to its end before versions are deleted, and Roll back keeps those that were served', async () => {
    const w = await watching({ timing: { feedMs: 400 } });
    await w.stop();
    const [unused, older, newer] = seedPoints(w, 3, 61);
    for (const version of [older!, newer!, w.google.saveVersion('Release 3')]) {
      w.google.deploy('phone-line', version);
      gain(w, 120);
    }
    await w.start();
    await w.finished(w.ask('hello'));
    await expect.poll(() => held(w, [unused!])).toEqual([]);
    await looked(w, 2);
    expect(held(w, [older!, newer!])).toHaveLength(2);
  });

  test('keeps the receipt of a turn whose change lies at its far end', async () => {
    const w = await watching({
      google: { script: changing, changelogDelayMs: 60_000 },
      timing: { feedMs: 400, lastLookMs: 400 },
    });
    const thread = w.ask('change');
    await w.finished(thread);
    await w.stop();
    pad(w, 2_500);
    w.google.app.flushChangelog();
    await new Promise((resolve) => setTimeout(resolve, 400));
    await w.start();
    await w.shown(thread, '+ Say hello warmly.');
  }, 60_000);
});
