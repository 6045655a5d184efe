import { expect, test } from 'vitest';
import type { RunOptions } from '../../src/sandbox/google/evaluation.js';
import { Repository } from '../../src/sandbox/google/repository.js';
import { item, items, looked, watching } from '../feed/watching.js';
import { personal } from '../sign-in/personal.js';
import { world, type World } from '../world.js';
import { fileOf, run } from './evaluating.js';

// In the app's last run, all passed but “Dispute a charge” and “Keep the card number private”.

/** An overwriting import. Whether Google logs the evaluations that it replaces is not known. */
function pusher(w: World, isLogged: boolean) {
  const git = new Repository(w.google.app);
  const idOf = (id: string) => git.pathOf(`evaluations/${id}`).split('/')[1]!;
  return {
    push() {
      git.push();
      if (isLogged) return;
      for (const entry of w.google.app.changelogs) if (entry.resource.includes('/evaluations/')) entry.displayName = '';
    },
    failing: (...ids: string[]): RunOptions => ({ outcomes: Object.fromEntries(ids.map((id) => [idOf(id), 'fail'])) }),
  };
}

test('names that a thread has seen outlast a restart and an import: in the result, the file and for Arc', async () => {
  const w = await world({ google: { projectNumber: '123' } });
  const ci = pusher(w, false);
  const first = await run(w, ci.failing('dispute-charge'));
  await w.restart();
  ci.push();
  const { thread, result } = await run(w, ci.failing('dispute-charge', 'lock-lost-card'));
  expect(result.text).toMatch(/Newly failing\n• Lock a lost card \(passed .*Still failing\n• Dispute a charge/s);
  expect(await fileOf(w, thread, result)).toMatch(/"Lock a lost card","failed",".*","passed"/);
  expect(await fileOf(w, first.thread, first.result)).toContain('"Dispute a charge","failed"');
  await w.slack.click(first.result, 'Run the failures again');
  await w.finished(first.thread, 3);
  expect(w.sent().at(-1)).toMatch(/> Dispute a charge\n\n.*by display name/);
});

test('names that the bot never saw are taken from the changelog, once', async () => {
  const w = await world();
  const ci = pusher(w, true);
  ci.push();
  const { thread, result } = await run(w, ci.failing('lock-lost-card'));
  expect(result.text).toContain('Newly failing\n• Lock a lost card');
  w.google.denied.add('ces.changelogs.list');
  expect(await fileOf(w, thread, result)).toMatch(/"Lock a lost card","failed",".*","passed"/);
});

test('a run whose names were never seen is said to be unmatched, and no older run stands in for it', async () => {
  const w = await world();
  const ci = pusher(w, false);
  await run(w, ci.failing('lock-lost-card'));
  ci.push();
  w.google.addRun(ci.failing()).finish();
  ci.push();
  const { result } = await run(w, ci.failing('lock-lost-card'));
  expect(result.text).toMatch(/may have passed before\n• Lock a lost card.*had 5 of 5, under other ids/s);
  expect(result.text).not.toMatch(/Nothing newly|Still failing|no earlier result/);
});

test('names are read while a run goes on, and one that is renamed keeps its past', async () => {
  const w = await world();
  w.google.change('evaluations/lock-lost-card', { displayName: 'Renamed' });
  const ci = pusher(w, false);
  w.google.script = (turn) => turn.operationResult ?? turn.runEvaluations(ci.failing('lock-lost-card'));
  const thread = w.ask('run');
  await expect.poll(() => w.callsTo('evaluationRuns.get').length).toBeGreaterThan(2);
  ci.push();
  w.google.lastJob.finish();
  await w.shown(thread, 'Newly failing\n• Renamed');
  expect(w.callsTo('evaluations.list')).toHaveLength(2);
});

test('with personal sign-in, remembered names do not reach somebody whom Google refuses them', async () => {
  const w = await personal({ signedIn: ['UEDITOR', 'UMEMBER'] });
  await run(w, {});
  w.google.signIn.accounts.of('member@example.com').denied.add('ces.evaluations.list');
  const { thread, result } = await run(w, { outcomes: { 'lock-lost-card': 'fail' } }, 'UMEMBER');
  expect(result.text).toMatch(/Newly failing\n• lock-lost-card.*names could not be read.*ces.evaluations.list/s);
  expect(result.text + (await fileOf(w, thread, result, 'UMEMBER'))).not.toContain('Lock a lost card');
});

test('a feed learns the names of a run that passed, and reports the fall after a restart and an import', async () => {
  const w = await watching();
  const ci = pusher(w, false);
  await looked(w, 2);
  ci.push();
  w.google.addRun(ci.failing()).finish();
  await looked(w, 2);
  await w.stop();
  ci.push();
  w.google.addRun(ci.failing('dispute-charge', 'lock-lost-card')).finish();
  await w.start();
  const { text } = await item(w, 'run got worse');
  expect(text).toMatch(/3 of 5 passed.*Newly failing:\n• Lock a lost card\n• Dispute a charge\n/);
  expect(text).not.toContain('other ids');
});

test.each([
  [[], 'run got worse'],
  [['dispute-charge'], 'run may have got worse'],
])('a feed that never saw the names says so (failing before: %j)', async (before, heading) => {
  const w = await watching();
  const ci = pusher(w, false);
  await looked(w, 2);
  await w.stop();
  for (const failing of [before, ['hide-card-number']]) {
    ci.push();
    w.google.addRun(ci.failing(...failing)).finish();
  }
  await w.start();
  const { text } = await item(w, '• Keep the card number private');
  expect(text).toMatch(new RegExp(`${heading}\n4 of 5 passed.*\n.*under other ids.*\n• Keep`));
});

test.each([true, false])('a worse run of a large app is reported once (fields honoured: %s)', async (honourFields) => {
  const w = await watching({ google: { honourFields } });
  await w.stop();
  for (let index = 0; index < 300; index++) w.google.change(`evaluations/e${index}`, { displayName: `Case ${index}` });
  for (let count = 0; count < 6; count++) w.google.addRun({ runCount: 3, outcomes: {} }).finish();
  await w.start();
  await looked(w, 2);
  w.google.addRun({ runCount: 3, outcomes: { e7: ['pass', 'fail'] } }).finish();
  await item(w, 'Newly failing:\n• Case 7');
  await looked(w, 2);
  const idleFrom = w.google.calls.length;
  await looked(w, 3);
  const idle = w.google.calls.slice(idleFrom).filter(({ method }) => method.startsWith('evaluation'));
  expect(new Set(idle.map(({ method }) => method))).toEqual(new Set(['evaluationRuns.list']));
  expect(Math.max(...idle.map(({ answerBytes = 0 }) => answerBytes)) < 10_000).toBe(honourFields);
  expect(items(w).filter(({ text }) => text.includes('got worse'))).toHaveLength(1);
});
