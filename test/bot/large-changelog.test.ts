import { describe, expect, test } from 'vitest';
import { item, items, looked, watching } from '../feed/watching.js';
import { world, type World } from '../world.js';
import { accounts, addLine, AGENT, changing, GUARDRAIL } from './changing.js';

const TOOLSET = 'toolsets/billing';
const KB = 1_000;

const lists = (w: World) => w.callsTo('changelogs.list');
const withBodies = (w: World) => lists(w).filter(({ query }) => query.fields!.includes('newResource'));
const bytesOf = (calls: World['google']['calls']) => calls.reduce((sum, call) => sum + (call.answerBytes ?? 0), 0);
const save = (w: World, index: number, bytes: number) =>
  w.google.change(TOOLSET, { description: `Save ${index}`, openApiSchema: 'x'.repeat(bytes) });
/** Tens of megabytes take a busy machine longer than the usual wait. */
const atLast = (read: () => string, wanted: string) => expect.poll(read, { timeout: 50_000 }).toContain(wanted);
const feedOf = (w: World) => () =>
  items(w)
    .map(({ text }) => text)
    .join();

describe('entries with large bodies', () => {
  test.each([true, false])(
    'after 20 saves of a 900 KB toolset the receipt comes, and the feed has them all (fields honoured: %s)',
    async (honourFields) => {
      const w = await watching({ google: { honourFields }, timing: { feedMs: 3_000 } });
      for (let index = 0; index < 20; index++) save(w, index, 900 * KB);
      const thread = w.ask('change');
      await atLast(() => w.text(thread), '+ Say hello warmly.');
      await w.offering(thread, 'Undo');
      await atLast(feedOf(w), 'Updated toolset “billing” (19 times)');
      await expect.poll(() => accounts(w)).toEqual([...Array(20).fill('elsewhere'), 'unapproved changes UEDITOR']);
    },
    60_000,
  );

  test('a body is read once: not by later looks, a turn, a preview of Undo or /arc changes', async () => {
    const w = await watching();
    for (let index = 0; index < 5; index++) {
      save(w, index, 100 * KB);
      await expect.poll(() => accounts(w).filter(Boolean)).toHaveLength(index + 1);
    }
    expect(bytesOf(lists(w))).toBeLessThan(1_100 * KB);
    const before = lists(w).length;
    const thread = w.ask('change');
    await w.slack.click(await w.offering(thread, 'Undo'), 'Undo');
    await w.offering(thread, 'Restore');
    await w.slack.command('/arc changes', { user: 'UEDITOR', channel: 'CGENERAL' });
    await w.told('UEDITOR', 'Updated toolset “billing”');
    await looked(w);
    expect(Math.max(...lists(w).map(({ answerBytes = 0 }, index) => (index < before ? 0 : answerBytes)))).toBeLessThan(
      20 * KB,
    );
  });

  test('a question and an idle feed ask for no bodies', async () => {
    const w = await watching();
    await w.finished(w.ask('hello'));
    await looked(w);
    expect(lists(w).length).toBeGreaterThan(3);
    expect(withBodies(w)).toEqual([]);
  });

  test('bodies that Google sends unasked are not asked for again', async () => {
    const w = await watching({ google: { honourFields: false } });
    w.google.change(AGENT, addLine('Offer a survey.'));
    await w.shown(await item(w, 'Updated agent'), '+ Offer a survey.');
    expect(withBodies(w)).toEqual([]);
  });
});

describe('an entry that is too large to read', () => {
  function threeChanges(w: World) {
    w.google.change(GUARDRAIL, { description: 'Before it' });
    save(w, 0, 34_000 * KB);
    w.google.change(AGENT, addLine('After it.'));
  }

  test('is reported without its diff, between those before and after it', async () => {
    const w = await watching();
    threeChanges(w);
    await atLast(feedOf(w), 'Created toolset');
    const post = await item(w, 'Created toolset “billing”');
    for (const text of ['Before it', 'too large for the bot to read', '+ After it.']) await w.shown(post, text);
    expect(items(w)).toHaveLength(1);
    await w.offering(w.ask('change'), 'Undo');
  }, 60_000);

  test('where Google ignores fields, blocks none after it, and the feed says what it skipped', async () => {
    const w = await watching({ google: { honourFields: false }, timing: { feedMs: 3_000 } });
    threeChanges(w);
    await atLast(feedOf(w), 'One was too large for the bot to read');
    await w.shown(await item(w, 'Updated agent'), '+ After it.');
    const thread = w.ask('change');
    await atLast(() => w.text(thread), '+ Say hello warmly.');
    expect(w.audit('changes').filter(({ outcome }) => outcome === 'skipped')).toHaveLength(1);
  }, 60_000);

  test('where Google ignores fields, leaves no thread thinking that its turn changed nothing', async () => {
    const script: typeof changing = (turn) => {
      turn.change(AGENT, { description: 'x'.repeat(34_000 * KB) });
      w.google.change(GUARDRAIL, { description: 'After it.' });
      return turn.text('Done');
    };
    const w: World = await world({ google: { script, honourFields: false } });
    const thread = w.ask('change');
    await atLast(() => w.text(thread), 'may have changed the app, but it has no receipt or Undo');
  }, 60_000);
});

test('a turn of more changes than a page holds gets one receipt for them all, across a 429', async () => {
  const script: typeof changing = (turn) => {
    for (let index = 0; index < 250; index++) turn.change(GUARDRAIL, { description: `Edit ${index}` });
    return turn.text('Done');
  };
  const w = await world({ google: { script } });
  let refusals = 0;
  w.google.fault = ({ method, query }) =>
    method === 'changelogs.list' && query.pageToken && refusals++ < 6 ? { error: 'RESOURCE_EXHAUSTED' } : undefined;
  const thread = w.ask('change a lot');
  expect((await w.offering(thread, 'Undo')).text).toContain('And 225 more changes');
  expect(w.labels(thread).filter((label) => label === 'Undo')).toHaveLength(1);
  expect(withBodies(w).filter(({ query }) => !query.pageToken)).toHaveLength(1);
});
