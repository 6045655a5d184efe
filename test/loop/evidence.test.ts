import { expect, test } from 'vitest';
import { timestamp } from '../../src/sandbox/google/wire.js';
import type { World } from '../world.js';
import { team } from './team.js';

async function card(w: World, tool = 'update_deployment') {
  w.google.script = (turn) => turn.card({ tool });
  return (await w.offering(w.ask('release'), 'Approve')).text;
}

/** The times are set, because two events may else share a millisecond. */
function edit(w: World, path: string, afterMs: number) {
  w.google.change(path, { description: 'new' }).createTime = timestamp(afterMs);
}
function evaluate(w: World, options: object, afterMs: number) {
  const job = w.google.addRun({ outcomes: {}, ...options });
  job.finish();
  w.google.app.runs.get(job.target!)!.createTime = timestamp(afterMs);
}

test('a deployment’s card says what is live, what changed since, and that the evaluation is up to date', async () => {
  const w = await team({ google: { projectNumber: '123' } });
  edit(w, 'agents/front-desk', 1_000);
  edit(w, 'evaluations/lock-lost-card', 2_000);
  evaluate(w, {}, 3_000);
  const text = await card(w);
  expect(text).toContain('Phone line serves “Release 1”. Changed since: 1 edit (Front Desk).');
  expect(text).toContain('Web preview serves the draft.');
  expect(text).toMatch(/5 of 5 passed .*The app has not changed after it/);
  expect(text).toContain('Unknown: which version Arc will deploy');
});

test('it warns of an edit after the evaluation, and a small re-run does not hide the full run', async () => {
  const w = await team();
  edit(w, 'agents/disputes', 1_000);
  evaluate(w, { evaluations: ['dispute-charge'] }, 2_000);
  expect(await card(w)).toMatch(
    /1 of 1 passed, in a run of only some.*not changed after it.\n🔴 3 of 5 passed.*has changed after it: 1 edit \(Disputes\)/,
  );
});

test('it gives the shares of a split, and a lower bound past the entries that it reads', async () => {
  const w = await team();
  const [first] = w.google.app.versions.keys();
  w.google.deploy('phone-line', { [first]: 90, draft: 10 });
  for (let count = 0; count < 101; count++) edit(w, 'agents/disputes', 1_000);
  expect(await card(w)).toMatch(/“Release 1” for 90% of its calls. Changed since: at least \d+ edits.*draft for 10%/s);
});

test.each([
  ['ces.deployments.list', 'Unknown: the deployments could not be read'],
  ['ces.evaluationRuns.list', 'Unknown: the evaluation runs could not be read'],
  ['ces.changelogs.list', /What has changed since is unknown.*Whether the app has changed after it is unknown/s],
])('without %s the card comes, and says what is unknown', async (permission, sentence) => {
  const w = await team();
  w.google.denied.add(permission);
  expect(await card(w)).toMatch(sentence);
});

test('any other card has no evidence', async () => {
  const w = await team();
  expect(await card(w, 'update_agent')).not.toContain('Live now');
  expect(w.callsTo('evaluationRuns.list')).toEqual([]);
});
