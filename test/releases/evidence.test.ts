import { expect, test } from 'vitest';
import { AGENT } from '../bot/changing.js';
import { run } from '../loop/evaluating.js';
import type { WorldOptions } from '../world.js';
import { labelsOf, releasing, served, tick, type Releasing } from './releasing.js';

const [LOCK, ORDER, VERIFY, DISPUTE] = ['lock-lost-card', 'order-replacement', 'failed-verification', 'dispute-charge'];
const failing = (...ids: string[]) => Object.fromEntries(ids.map((id) => [id, 'fail']));

/** The live version passes all five, and Member has changed the draft since. */
async function changed(options: WorldOptions = {}) {
  const w = await releasing({}, { ...options, evaluations: true });
  await w.evaluate({ version: w.first });
  await w.change();
  return w;
}
const evidence = async (w: Releasing) => (await w.request()).request.text;

test('a run on an equal draft counts, and approving then takes one press', async () => {
  const w = await changed();
  await w.evaluate();
  const { request } = await w.request();
  expect([request.text, labelsOf(request)]).toEqual([
    expect.stringContaining('🟢 5 of 5 evaluations passed on this version.'),
    expect.not.arrayContaining(['Evaluate']),
  ]);
  await w.approve(request);
  await expect.poll(() => served(w)).not.toBe('Release 1');
});

test.each<[string, (w: Releasing) => Promise<unknown>]>([
  ['before an edit', async (w) => [await w.evaluate(), await w.edit('Later.')]],
  ['on the live version', (w) => w.evaluate({ version: w.first })],
  [
    'before an edit that the changelog does not show yet',
    async (w) => [await w.evaluate(), (w.google.behaviour.changelogDelayMs = 60_000), await w.edit('Later.')],
  ],
  [
    'on a draft that a silent restore took away',
    async (w) => {
      const wanted = w.google.app.versions.get(w.google.saveVersion('Wanted'))!;
      await w.edit('Tried.', undefined, 'agents/disputes');
      await w.evaluate();
      w.google.behaviour.restoreLog = 'none';
      w.google.app.restore(wanted, 'colleague@example.com');
    },
  ],
  [
    'between two silent restores',
    async (w) => {
      const { app } = w.google;
      const wanted = app.versions.get(w.google.saveVersion('Wanted'))!;
      w.google.behaviour.restoreLog = 'none';
      app.restore(app.versions.get(w.first)!, 'colleague@example.com');
      await w.evaluate();
      app.restore(wanted, 'colleague@example.com');
    },
  ],
])('a run %s does not count', async (_, happen) => {
  const w = await changed();
  await happen(w);
  expect(await evidence(w)).toMatch(/5 of 5 not run on this version. The latest run tested something else/);
});

test.each<[string, (w: Releasing) => Promise<unknown>]>([
  [
    'on another version with the same content',
    async (w) => [await w.evaluate({ version: w.google.saveVersion('Same') }), w.google.saveVersion('Again')],
  ],
  [
    'before an edit that was taken back',
    async (w) => {
      const { instruction } = w.google.app.get(AGENT)!;
      await w.evaluate();
      await w.edit('Oops.');
      w.google.change(AGENT, { instruction });
    },
  ],
])('a run %s counts', async (_, happen) => {
  const w = await changed();
  await happen(w);
  expect(await evidence(w)).toContain('5 of 5 evaluations passed');
});

test('a re-run of three failures does not hide the fourth', async () => {
  const w = await changed();
  await w.evaluate({ outcomes: failing(LOCK, ORDER, VERIFY, DISPUTE) });
  await w.evaluate({ evaluations: [LOCK, ORDER, VERIFY] });
  expect(await evidence(w)).toMatch(
    /🔴 4 of 5 evaluations passed on this version, 1 failed.\n• Dispute a charge: passes on the live version.*worse than the live/s,
  );
});

test('it says how many were not run, and how many could not', async () => {
  const w = await changed();
  await w.evaluate({ evaluations: [LOCK, ORDER], outcomes: { [ORDER]: 'error' } });
  expect(await evidence(w)).toMatch(/🟡 1 of 5 .*, 1 could not run, 3 not run.*asks for a reason/s);
});

test('a newer run that is failing, and then ends in an error, is mentioned', async () => {
  const w = await changed();
  await w.evaluate();
  const job = w.google.addRun({ outcomes: failing(LOCK) });
  job.step(2);
  const { thread, request } = await w.request();
  expect(request.text).toMatch(/🔴 4 of 5.*Lock a lost card.*A run is under way: 2 of 5/s);
  job.fail();
  await w.shown(thread, /🔴 4 of 5.*ended in an error/s);
});

test('a failure that the live version has too is shown, and asks for no reason', async () => {
  const w = await releasing({}, { evaluations: true });
  await w.evaluate({ outcomes: failing(LOCK) });
  await w.change();
  await w.evaluate({ outcomes: failing(LOCK) });
  const text = await evidence(w);
  expect(text).toContain('Lock a lost card: fails on the live version too');
  expect(text).not.toContain('reason');
});

test('evaluations that cannot be read are unknown, and ask for a reason', async () => {
  const w = await changed();
  w.google.denied.add('ces.evaluationRuns.list');
  expect(await evidence(w)).toMatch(/❓ The evaluations could not be read.*asks for a reason/s);
});

test('without evaluations on it, nothing goes until a reason is given, which is recorded', async () => {
  const w = await changed();
  const { thread, request } = await w.request();
  await w.approve(request, 'ULEAD', '  ');
  await w.told('ULEAD', 'The reason was empty');
  await w.approve(request, 'ULEAD', 'x'.repeat(1_001));
  await w.told('ULEAD', /1000 characters at most.*You wrote/s);
  expect(w.patches()).toEqual([]);
  await w.approve(request, 'ULEAD', 'Wording only <!here>');
  await w.shown(thread, /5 of 5 not run.*live on “Phone line”.*Lead’s reason: “Wording only <!here>”/s);
  expect(w.audit('release')).toMatchObject([{ approvedBy: 'ULEAD', hasReason: true }]);
  expect(JSON.stringify(w.logs)).not.toContain('Wording only');

  await w.slack.command('/arc changes');
  await w.slack.click(await w.told('UEDITOR', 'Recent changes'), 'Export');
  await w.slack.click(await w.told('UEDITOR', /period/i), 'Last 30 days');
  await expect.poll(() => w.slack.files()).toHaveLength(1);
  const rows = String(w.slack.files()[0]!.bytes).split('\r\n');
  expect(rows.filter((row) => row.includes('"released"'))).toEqual([
    expect.stringMatching(/Phone line.*"Member","UMEMBER","Lead","ULEAD".*Wording only/),
  ]);
});

test('a run that fails just before the press stops an approval that had no reason', async () => {
  const w = await changed({ timing: { pollMs: 60_000 } });
  await w.evaluate();
  const { thread, request } = await w.request();
  await w.evaluate({ outcomes: failing(LOCK) });
  await w.approve(request);
  await w.shown(thread, /🔴 4 of 5.*the evaluations have changed since Lead saw them/s);
  expect(w.patches()).toEqual([]);
});

test('Evaluate runs once, on that version, and the request follows the result', async () => {
  const w = await changed({ google: { runDelayMs: 300 } });
  w.google.evaluating = () => ({ outcomes: failing(ORDER), stepMs: undefined });
  const { thread, request } = await w.request();
  const version = [...w.google.app.versions.keys()].at(-1);
  await w.edit('Later.');
  const copy = await w.copy();
  await Promise.all([w.slack.click(request, 'Evaluate', 'UMEMBER'), w.slack.click(copy, 'Evaluate', 'ULEAD')]);
  await w.shown(thread, /A run is under way.*still running/s);
  w.google.lastJob.finish();
  await w.heard(/🔴 4 of 5.*Order a replacement: passes on the live version/s);
  expect(w.callsTo('apps.runEvaluation')).toMatchObject([
    { body: { appVersion: version, config: { toolCallBehaviour: 'REAL' } } },
  ]);
});

test('a run whose result comes with a new comparison no longer shows as asked for', async () => {
  const w = await changed();
  const { thread, request } = await w.request();
  // Any look that could see the run also sees that the deployment has moved.
  w.google.fault = async ({ method }) => {
    if (method === 'apps.runEvaluation') await w.ship('Hotfix');
    return undefined;
  };
  await w.slack.click(request, 'Evaluate');
  await w.shown(thread, /in place of “Hotfix”.*5 of 5 evaluations passed/s);
  expect(w.requestIn(thread).text).not.toContain('has asked for a run');
});

test('it uses the app’s own settings for tools, which may differ between goldens and scenarios', async () => {
  const w = await changed();
  w.google.change('app', { evaluationSettings: { goldenEvaluationToolCallBehaviour: 'FAKE' } });
  w.google.change('evaluations/angry-caller', { scenario: { task: 'Complain' } });
  await tick();
  const { thread, request } = await w.request();
  await w.slack.click(request, 'Evaluate');
  await w.shown(thread, '6 of 6 evaluations passed');
  const runs = w
    .callsTo('apps.runEvaluation')
    .map(({ body }: any) => [body.config.toolCallBehaviour, body.evaluations.length]);
  expect(runs).toEqual([
    ['REAL', 1],
    ['FAKE', 5],
  ]);
});

test('a run that Google refuses is explained, and can be asked for again', async () => {
  const w = await changed();
  w.google.denied.add('ces.apps.runEvaluation');
  const { thread, request } = await w.request();
  await w.slack.click(request, 'Evaluate');
  expect(labelsOf(await w.shown(thread, /run did not start.*ces.apps.runEvaluation/))).toContain('Evaluate');
});

test('a run’s result offers the release', async () => {
  const w = await changed();
  const { thread, result } = await run(w, {}, 'UMEMBER');
  await w.slack.click(result, 'Release…', 'UMEMBER');
  await w.shown(thread, '5 of 5 evaluations passed on this version');
});

test('a run on the draft from before the live version was saved is that version’s result', async () => {
  const w = await releasing({}, { evaluations: true });
  await w.edit('Two.');
  await w.evaluate();
  w.google.deploy('phone-line', w.google.saveVersion('Two'));
  await w.change();
  await w.evaluate({ outcomes: failing(LOCK) });
  expect(await evidence(w)).toContain('Lock a lost card: passes on the live version');
});

test('a reason that was typed before evaluations failed does not cover that', async () => {
  const w = await changed();
  const { thread, request } = await w.request();
  await w.approve(request);
  await expect.poll(() => w.slack.modal('ULEAD')).toBeDefined();
  await w.evaluate({ outcomes: failing(LOCK) });
  await w.shown(thread, '🔴 4 of 5');
  await w.slack.submit({ words_0: 'Wording only' }, 'ULEAD');
  await w.told('ULEAD', /have failed since you opened the form.*Wording only/s);
  expect(w.patches()).toEqual([]);
});
