import { expect, test } from 'vitest';
import type { Turn } from '../../src/sandbox/google/index.js';
import { item, items, looked, watching } from '../feed/watching.js';
import { world, type World } from '../world.js';
import { addLine, AGENT } from './changing.js';

const OTHER = 'agents/disputes';
const UNCLEAR = 'cannot tell whether it was this one';

/** Approves a card, and gives the receipt for what Arc then does. */
async function approve(w: World, work: (turn: Turn) => unknown, card: object = { tool: 'update_agent' }) {
  w.google.script = (turn) => (turn.answer?.confirmed ? work(turn) : turn.card(card));
  const thread = w.ask('change', 'UMEMBER');
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
  return (await w.offering(thread, 'Undo')).text;
}

/** What a receipt says of each change, in order. */
const verdicts = (receipt: string) =>
  receipt
    .split(/(?:Created|Updated) (?:agent|tool) /)
    .slice(1)
    .map((part) => (part.includes(UNCLEAR) ? 'unclear' : part.includes('with no approval') ? 'none' : 'approved'));

async function unapproved(w: World) {
  const metrics = await (await w.get('/metrics')).text();
  return [...metrics.matchAll(/^arc_slack_unapproved_changes_total.*certain="(\w+)".* (\d+)$/gm)].map(
    ([, certain, count]) => `${count} ${certain === 'true' ? 'certain' : 'uncertain'}`,
  );
}

const edit = (turn: Turn, path: string, line = 'Hi.') => turn.change(path, addLine(line));
const start = (turn: Turn, path: string) =>
  turn.startTool('update_agent', { args: { name: `${turn.app.name}/${path}` } });

test('one approved update_agent covers one agent: on the receipt, in the audit record, the metric and the feed', async () => {
  const w = await watching();
  const receipt = await approve(w, (turn) => [edit(turn, AGENT), edit(turn, OTHER)]);
  expect(verdicts(receipt)).toEqual(['approved', 'none']);
  const [first, second] = w.google.app.changelogs.slice(-2).map(({ sequenceNumber }) => Number(sequenceNumber));
  expect(w.audit('changes').filter(({ user }) => user)).toMatchObject([
    { outcome: 'unapproved changes', entries: [first, second], approvedBy: 'UEDITOR', approvedEntries: [first] },
  ]);
  expect(await unapproved(w)).toEqual(['1 certain']);
  expect((await item(w, 'Disputes')).text).toContain('(no approval)');
  await looked(w);
  expect(items(w).filter(({ text }) => text.includes('Front Desk'))).toEqual([]);
});

test('where two calls overlap, nothing claims an approval, or that there was none', async () => {
  const w = await watching();
  const receipt = await approve(w, (turn) => {
    const responses = [start(turn, AGENT), start(turn, OTHER)];
    for (const path of [OTHER, AGENT]) turn.changeUnseen(path, addLine('Hi.'));
    for (const respond of responses) respond();
  });
  expect(verdicts(receipt)).toEqual(['unclear', 'unclear']);
  expect(receipt).not.toContain('approved by');
  const [record] = w.audit('changes').filter(({ user }) => user);
  expect(record).toMatchObject({ outcome: 'unapproved changes', mayLackApproval: true });
  expect(record.approvedBy).toBeUndefined();
  expect(await unapproved(w)).toEqual(['2 uncertain']);
  expect((await item(w, 'Disputes')).text).toContain('(perhaps with no approval)');
});

test.each<[string, (turn: Turn) => unknown, string[]]>([
  ['changes one agent twice', (turn) => [edit(turn, AGENT), edit(turn, AGENT, 'Bye.')], ['approved', 'none']],
  ['fails, and tries again', (turn) => [start(turn, AGENT)({ error: 'No' }), edit(turn, AGENT)], ['none']],
  ['changes nothing, and then another agent', (turn) => [turn.change(AGENT, {}), edit(turn, OTHER)], ['none']],
  [
    'runs code in its place',
    (turn) => [turn.tool('run_kestrel_python'), turn.changeUnseen(AGENT, addLine('Hi.'))],
    ['unclear'],
  ],
  ['calls twice for one entry', (turn) => [turn.change(AGENT, {}), edit(turn, AGENT)], ['unclear']],
  [
    'also changes an agent unseen',
    (turn) => [turn.changeUnseen(OTHER, addLine('Hi.')), edit(turn, AGENT)],
    ['none', 'approved'],
  ],
])('after the approval Arc %s', async (_, work, wanted) => {
  expect(verdicts(await approve(await world(), work))).toEqual(wanted);
});

test('a late entry does not hand its approval to the next call', async () => {
  const w = await world({ timing: { lateLookMs: 1_000 } });
  const receipt = await approve(w, (turn) => {
    w.google.behaviour.changelogDelayMs = 60_000;
    edit(turn, AGENT);
    w.google.behaviour.changelogDelayMs = 0;
    edit(turn, OTHER);
  });
  expect(verdicts(receipt)).toEqual(['none']);
  w.google.app.flushChangelog();
  await expect.poll(() => w.audit('changes').filter(({ approvedBy }) => approvedBy)).toHaveLength(1);
});

test('a card that names its targets covers one change to each', async () => {
  const w = await world();
  const targets = [AGENT, OTHER].map((path) => ({ resource: `${w.google.app.name}/${path}` }));
  const work = (turn: Turn) => [edit(turn, AGENT), edit(turn, OTHER), edit(turn, AGENT, 'Bye.')];
  expect(verdicts(await approve(w, work, { tool: 'update_agent', targets }))).toEqual(['approved', 'approved', 'none']);
});

test('a card for creating covers one new resource', async () => {
  const create = (turn: Turn) => ['a', 'b'].map((id) => turn.change(`tools/${id}`, { displayName: id }));
  expect(verdicts(await approve(await world(), create, { tool: 'create_tool' }))).toEqual(['approved', 'none']);
});

test.each([
  [1, ['approved', 'approved']],
  [2, ['unclear', 'unclear']],
])('a card for code covers all that one run of it changes (%i runs)', async (runs, wanted) => {
  const tool = 'run_kestrel_python';
  const run = (turn: Turn) => {
    for (let count = 0; count < runs; count++) turn.tool(tool);
    for (const path of [AGENT, OTHER]) turn.changeUnseen(path, addLine('Hi.'));
  };
  expect(verdicts(await approve(await world(), run, { tool }))).toEqual(wanted);
});

test.each([
  [[AGENT], ['approved']],
  [
    [AGENT, OTHER],
    ['unclear', 'unclear'],
  ],
])('where the turn broke off and no call was seen, only a lone change is approved (%j)', async (paths, wanted) => {
  const work = (turn: Turn) => {
    turn.text('Working');
    for (const path of paths) turn.changeUnseen(path, addLine('Hi.'));
    turn.abort('INTERNAL', 'Oops');
  };
  expect(verdicts(await approve(await world(), work))).toEqual(wanted);
});
