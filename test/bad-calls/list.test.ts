import { copyFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import type { SeenMessage } from '../../src/sandbox/slack/index.js';
import { arcYml } from '../arc-yml.js';
import { stored } from '../loop/team.js';
import { world } from '../world.js';
import { ago, answer, linked, lists, press, PROD, reads, stages } from './listing.js';

const labels = ({ buttons }: SeenMessage) => buttons.map(({ label }) => label);

describe('/arc calls', () => {
  test('lists the day’s live calls with a sign, worst first, and those that failed in one place as one row', async () => {
    const w = await stages();
    const record = (id: string, minutes: number, call: object) =>
      w.google.callers.record(w.google.app, {
        id,
        at: ago(minutes),
        lengthMs: 75_000,
        says: ['My PIN is zebra'],
        ...call,
      });
    record('slow-and-code', 10, { signs: ['slow', 'code'] });
    for (const index of [1, 2, 3, 4]) record(`tool-${index}`, 100 * index, { signs: ['tool'] });
    record('other-tool', 20, { signs: ['tool'], tool: 'pay' });
    record('handed', 900, { signs: ['handover'] });
    record('clean', 30, {});
    record('old', 3_000, { signs: ['guardrail'] });
    record('slack-test-1', 5, { signs: ['handover'] });
    record('evaluation-1', 5, { signs: ['handover'] });
    record('simulated', 5, { signs: ['handover'], source: 'SIMULATOR' });

    const list = await answer(w);
    expect(linked(list)).toEqual(['handed', 'tool-1', 'tool-2', 'tool-3', 'other-tool', 'slow-and-code']);
    for (const wanted of [
      'A sign of trouble in 7 of the 8 calls.',
      'Handed to a person: 1\n🔧 A tool failed: 5\n🚧 A guardrail fired: 0\n🐢 Waited over 3 s: 1\n🔣 Code was spoken: 1',
      'A tool failed: lock_card in Lost Cards · 4 calls (the latest 3 shown)\n',
      '1 min 15 s · Phone line · “Release 1”',
    ])
      expect(list.text).toContain(wanted);
    expect(reads(w)).toHaveLength(8);
    expect(JSON.stringify([list, w.logs]) + stored(w)).not.toMatch(/zebra|TypeError|could not help/);

    const hour = await press(w, list, 'Last hour');
    expect(linked(hour)).toEqual(['other-tool', 'slow-and-code']);
    expect(linked(await press(w, hour, 'Last week'))).toContain('old');
  });

  test('many places with long and hostile names come in pages, as text', async () => {
    const w = await stages();
    const agent = `<!channel> ${'&<'.repeat(100)}`;
    for (let index = 0; index < 24; index++) {
      const [id, tool] = [`${index}-`.padEnd(63, 'x'), `${index % 8}${'<>'.repeat(100)}`];
      w.google.callers.record(w.google.app, { id, at: ago(10 + index), signs: ['tool'], agent, tool });
    }
    const seen = new Set();
    for (let page = await answer(w); ; page = await press(w, page, 'More')) {
      expect(JSON.stringify(page.blocks)).not.toContain('<!channel>');
      expect(JSON.stringify(page.blocks).length).toBeLessThan(12_900);
      for (const id of linked(page)) seen.add(id);
      if (!page.buttons.some(({ label }) => label === 'More')) break;
    }
    expect(seen.size).toBe(24);
  });

  test('says what cannot be judged, and that an app logs nothing', async () => {
    const w = await stages();
    w.google.callers.keepsAttributes = false;
    w.google.callers.record(w.google.app, { at: ago(10), signs: ['slow'] });
    expect((await answer(w)).text).toContain('Waited over 3 s: unknown');
    for (const app of w.google.apps.values()) w.google.callers.setLogging(app, false);
    expect((await answer(w)).text).toContain('now logs no conversations');
    expect((await answer(w, '/arc calls prod')).text).toContain('This app logs no conversations');
  });

  test.each(['ces.conversations.list', 'ces.conversations.get'])('names the role for %s', async (permission) => {
    const w = await world();
    w.google.callers.record(w.google.app, { at: ago(10) });
    w.google.denied.add(permission);
    expect((await answer(w)).text).toContain(`the role arcSlack from docs/setup.md, which holds ${permission}`);
  });
});

describe('a search', () => {
  test('finds what was said however it is typed, clean calls too, and is audited without its words', async () => {
    const w = await stages();
    const said = { card: 'I Lost Card 7', quoted: 'he said "no" \\ or") OR ("', greek: 'Έχασα την κάρτα <&>' };
    for (const [id, words] of Object.entries(said)) w.google.callers.record(w.prod, { id, at: ago(10), says: [words] });
    for (const [typed, id] of [
      ['prod lost card', 'card'],
      ['PROD:  “lost   card”', 'card'],
      ['live support "lost card"', 'card'],
      [`https://ces.cloud.google.com/${PROD}?panel=x lost card`, 'card'],
      ['prod said "no" \\ or") OR ("', 'quoted'],
      ['prod κάρτα <&>', 'greek'],
    ])
      expect(linked(await answer(w, `/arc calls ${typed}`, 'UMEMBER')), typed).toEqual([id]);
    expect(w.audit('call')).toHaveLength(6);
    expect(w.audit('call')[0]).toMatchObject({ user: 'UMEMBER', app: PROD, outcome: 'searched' });
    expect(JSON.stringify(w.logs)).not.toMatch(/lost.{1,3}card/i);
    expect((await answer(w, `/arc calls prod ${'x'.repeat(201)}`)).text).toContain('200 characters at most');
  });

  test('of a production app is for its editors and listeners, and the list for all who may use it', async () => {
    const w = await stages();
    const id = w.google.callers.record(w.prod, { at: ago(10), signs: ['tool'] });
    expect((await answer(w, '/arc calls prod card', 'UOTHER')).text).toContain('Only editors and listeners');
    expect((await answer(w, '/arc calls keep dropping', 'UOTHER', 'CPROD')).text).toMatch(
      /Only editors and listeners[^]*\/arc ask calls keep dropping/,
    );
    expect(lists(w)).toEqual([]);
    const list = await answer(w, '/arc calls prod', 'UOTHER');
    expect(linked(list)).toEqual([id]);
    expect(labels(list)).toEqual(['Last hour', 'Last week', 'Refresh']);
    expect(list.text).toContain('Ask Arc why is for editors and listeners of prod.');
  });

  test('takes a period at either end as the period, and quoted words as they stand', async () => {
    const w = await stages();
    for (const [typed, heading] of [
      ['prod last week', 'Bad calls of prod production in the last week'],
      ['Last  Hour?', 'Bad calls of dev in the last hour'],
      ['this week: prod', 'Bad calls of prod production in the last week'],
      ['prod 7d', 'Bad calls of prod production in the last week'],
      ['prod today', 'Bad calls of prod production in the last day'],
      ['prod lost card, in the past hour', '“lost card” on prod production in the last hour'],
      ['prod last week "lost card"', '“lost card” on prod production in the last week'],
      ['prod “last week”', '“last week” on prod production in the last day'],
      ['prod "it came yesterday" last 24 hours', '“it came yesterday” on prod production in the last day'],
      ['prod have a nice day', '“have a nice day” on prod production in the last day'],
      ['"prod is down"', '“prod is down” on dev in the last day'],
      ['prod yesterday', 'covers the last hour, day or week'],
      ['prod refund last 3 days', 'put them in quotes'],
    ] as const)
      expect((await answer(w, `/arc calls ${typed}`)).text.replaceAll('`', ''), typed).toContain(heading);
    expect((await answer(w, '/arc calls prod last week', 'UOTHER')).text).toContain('Bad calls of prod');
  });

  test('that finds nothing speaks of apps only where one may have been meant', async () => {
    const w = await stages();
    const named = async (typed: string) =>
      /none is named “(.*)”/.exec((await answer(w, `/arc calls ${typed}`)).text)?.[1];
    for (const typed of ['prd lost card', 'staging', 'staging last week'])
      expect(await named(typed)).toBe(typed.split(' ')[0]);
    for (const typed of ['lost card', '"refund"', 'prod refund', crypto.randomUUID()])
      expect(await named(typed)).toBeUndefined();
  });

  test('a sentence that begins with “calls” can still reach Arc', async () => {
    const w = await stages();
    await w.slack.command('/arc calls keep dropping, why?');
    await expect.poll(() => w.sent().join()).toContain('calls keep dropping, why?');
    await w.slack.command('/arc call the tool twice');
    await expect.poll(() => w.sent().join()).toContain('call the tool twice');
    expect((await answer(w, '/arc call prod')).text).toContain('Did you mean “/arc calls');
    const list = await answer(w, '/arc calls are too long');
    expect(list.text).toContain('No call has these words.');
    await w.slack.click(list, 'Ask Arc instead');
    await expect.poll(() => w.sent().join()).toContain('calls are too long');
  });
});

describe('Ask Arc why', () => {
  test('gives three production calls to one thread on the channel’s app', async () => {
    const w = await stages();
    for (const index of [1, 2, 3, 4])
      w.google.callers.record(w.prod, {
        id: `bad-${index}`,
        at: ago(10 * index),
        signs: ['tool'],
        says: [`Caller ${index}`],
      });
    const list = await answer(w, '/arc calls prod', 'UMEMBER');
    expect((await press(w, list, 'Ask Arc why')).text).toContain('Arc was asked');
    await w.slack.click(list, 'Ask Arc why');
    const [root] = w.slack.history();
    expect(root!.text).toContain('Member asked why 3 calls of prod (production) went wrong');
    await w.finished(root!);
    expect(w.slack.history()).toHaveLength(1);
    expect(w.sent()).toHaveLength(1);
    expect(w.sent()[0]!.match(/Caller \d/g)).toEqual(['Caller 1', 'Caller 2', 'Caller 3']);
    expect(w.audit('request')).toMatchObject([{ user: 'UMEMBER', app: DEFAULT_APP }]);
  });

  test('is not offered to a listener who may not ask on the channel’s app, who is told where it works', async () => {
    const w = await stages();
    w.google.callers.record(w.prod, { at: ago(10), signs: ['tool'], says: ['lost card'] });
    for (const line of ['/arc calls', '/arc calls lost card']) {
      const list = await answer(w, line, 'UMEMBER', 'CPROD');
      expect(labels(list)).toEqual(['Last hour', 'Last week', 'Refresh']);
      expect(JSON.stringify(list.blocks)).toContain('for prod in <#CGENERAL>.');
    }
  });

  test.each([
    [{ users: ['UMEMBER'] }, 'Only editors and listeners'],
    [{ listeners: ['UMEMBER'] }, 'Only its editors and listed users'],
  ])('posts nothing for somebody who has since been left with %j', async (left, refusal) => {
    const config = (people: object) => arcYml({ apps: { prod: { app: DEFAULT_APP, production: true, ...people } } });
    const path = config({ users: ['UMEMBER'], listeners: ['UMEMBER'] });
    const w = await world({ env: { ARC_CONFIG: path } });
    w.google.callers.record(w.google.app, { at: ago(10), signs: ['tool'] });
    const list = await answer(w, '/arc calls', 'UMEMBER');
    copyFileSync(config(left), path);
    await w.restart();
    expect((await press(w, list, 'Ask Arc why')).text).toContain(refusal);
    expect(w.slack.history()).toEqual([]);
  });
});
