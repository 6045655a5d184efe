import { expect, test } from 'vitest';
import { gate, world } from '../world.js';
import { accounts, AGENT } from './changing.js';

const addLine = (agent: any) => ({ instruction: `${agent.instruction}\nA new line.` });
const changeOn = (word: string) => (turn: any) => {
  if (turn.message === word) turn.change(AGENT, addLine);
  turn.text('ok');
};

test('what a detached job changes after its turn gets a receipt with Undo', async () => {
  const w = await world({
    google: {
      script: async (turn) => {
        if (turn.message === 'run') await turn.detachedJob();
        turn.text('ok');
      },
    },
  });
  const thread = w.ask('run');
  await w.shown(thread, 'Running in the background');
  w.google.change(AGENT, addLine, w.google.principal);
  w.google.lastJob.finish();
  expect((await w.offering(thread, 'Undo')).text).toMatch(/Changed during Editor’s background work[^]*A new line/);
  await w.finished(thread, 2);
  expect(w.text(thread).match(/A new line/g)).toHaveLength(1);
});

test("an entry that appears late stays with its own turn, not the next asker's", async () => {
  const w = await world({
    timing: { lateLookMs: 1_500 },
    google: {
      script: (turn) => {
        if (turn.message === 'go') return void turn.card({ tool: 'update_agent' });
        w.google.behaviour.changelogDelayMs = 900;
        if (turn.answer) turn.change(AGENT, addLine);
        return turn.text('ok');
      },
    },
  });
  const thread = w.ask('go');
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
  await w.finished(thread, 2);
  w.slack.say({ text: '@Arc what is this app?', thread, user: 'UMEMBER' });
  expect((await w.offering(thread, 'Undo')).text).not.toContain('no approval');
  expect(w.audit('changes')).toMatchObject([{ user: 'UEDITOR', approvedBy: 'UEDITOR', outcome: 'changed' }]);
});

test.each(['arc@system.gserviceaccount.com', 'somebody@example.com'])(
  'a change by the tools of a turn is flagged under the name %s too',
  async (arcAuthor) => {
    const w = await world({ google: { arcAuthor, script: changeOn('go') } });
    expect((await w.offering(w.ask('go'), 'Undo')).text).toContain('no approval');
  },
);

test.each([
  ['the agent on the card', 'update_agent', true, AGENT, addLine, false],
  ['another agent', 'update_agent', true, 'agents/disputes', addLine, true],
  ['a deletion', 'update_agent', false, 'agents/disputes', null, true],
  ['a tool, where the card named a toolset', 'update_toolset', false, 'tools/lock-card', addLine, true],
  ['a change by another tool', 'deploy_app', false, AGENT, addLine, true],
])('an approval and %s', async (_, tool, hasTarget, resource, change, isFlagged) => {
  const w = await world({
    google: {
      script: (turn) => {
        const target = { resource: `${turn.app.name}/${AGENT}`, displayName: 'Front desk', action: 'UPDATE' };
        if (turn.answer) turn.change(resource, change);
        else turn.card({ tool, targets: hasTarget ? [target] : [] });
      },
    },
  });
  const thread = w.ask('go');
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
  expect((await w.offering(thread, 'Undo')).text.includes('no approval')).toBe(isFlagged);
});

test('an approval that never reached Arc leaves no rival behind', async () => {
  const w = await world({ google: { script: (turn) => void turn.card({ tool: 'update_agent' }) } });
  const first = w.ask('go');
  const card = await w.offering(first, 'Approve');
  w.google.fault = (call) => (call.body?.confirmationResponse ? { error: 'RESOURCE_EXHAUSTED' } : undefined);
  await w.slack.click(card, 'Approve');
  await w.shown(first, 'answer again');
  w.google.script = (turn) => {
    turn.tool('run_kestrel_python');
    w.google.change(AGENT, addLine, w.google.principal);
  };
  const receipt = await w.offering(w.ask('two'), 'Undo');
  expect(receipt.text).toContain('no approval');
  expect(receipt.text).not.toContain('another thread');
});

test('after an approval the work is still that of the person who asked', async () => {
  const w = await world({
    google: {
      script: (turn) => {
        const questions = [{ question: 'Tone?', options: [{ title: 'Warm' }] }];
        if (turn.message === 'go') turn.card({ tool: 'update_agent' });
        else if (turn.answer?.confirmed) turn.card({ tool: 'ask_user', questions });
        else turn.text('Warm it is.');
      },
    },
  });
  const thread = w.ask('go', 'UMEMBER');
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
  await w.slack.click(await w.offering(thread, 'Warm'), 'Warm', 'UMEMBER');
  expect((await w.shown(thread, 'Warm it is.')).markdown).toBe('Warm it is.');
});

test('a version that somebody deleted is not used as a restore point', async () => {
  const w = await world({ google: { script: changeOn('change') } });
  await w.finished(w.ask('hi'));
  const [version] = w.google.app.versions.values();
  w.google.app.versions.clear();
  w.google.app.log('versions/gone', version as any, undefined, 'admin@example.com');
  const thread = w.ask('change');
  await w.slack.click(await w.offering(thread, 'Undo'), 'Undo');
  await w.slack.click(await w.offering(thread, 'Restore'), 'Restore');
  expect((await w.shown(thread, 'Restored by')).buttons).toEqual([]);
});

test('the preview of an Undo warns of a thread that is changing the app', async () => {
  const w = await world({ google: { script: changeOn('change') } });
  const thread = w.ask('change');
  const receipt = await w.offering(thread, 'Undo');
  w.google.script = (turn) => (turn.startTool('update_tool'), turn.text('Busy'), turn.wait());
  await w.shown(w.ask('other'), 'Busy');
  await w.slack.click(receipt, 'Undo');
  expect((await w.offering(thread, 'Restore')).text).toContain('is changing this app too');
});

test('Arc hears of a restore whose outcome is unknown', async () => {
  const w = await world({ google: { script: changeOn('change') } });
  const thread = w.ask('change');
  await w.slack.click(await w.offering(thread, 'Undo'), 'Undo');
  w.google.fault = (call) => (call.method === 'versions.restore' ? { drop: true } : undefined);
  await w.slack.click(await w.offering(thread, 'Restore'), 'Restore');
  await w.shown(thread, 'not known whether');
  w.slack.say({ text: 'next', thread });
  await w.finished(thread, 2);
  expect(w.sent()[1]).toMatch(/may have been restored[^]*next$/);
});

test("a clock that lags at Google does not stretch an approval over the next person's change", async () => {
  const w = await world({
    timing: { lateLookMs: 1_000 },
    google: {
      script: (turn) => {
        if (turn.message === 'go') return void turn.card({ tool: 'update_agent' });
        turn.change(AGENT, addLine);
        w.google.app.changelogs.at(-1)!.createTime = new Date(Date.now() - 5_000).toISOString();
        return turn.text('ok');
      },
    },
  });
  const thread = w.ask('go');
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
  await w.offering(thread, 'Undo');
  w.slack.say({ text: '@Arc once more', thread, user: 'UMEMBER' });
  await expect
    .poll(() => w.audit('changes'))
    .toMatchObject([{ outcome: 'changed' }, { user: 'UMEMBER', outcome: 'unapproved changes' }]);
});

test('an Undo during a job is not put down to the job', async () => {
  const w = await world({
    google: {
      script: async (turn) => {
        changeOn('run')(turn);
        if (turn.message === 'run') await turn.detachedJob();
      },
    },
  });
  const thread = w.ask('run');
  const receipt = await w.offering(thread, 'Undo');
  const job = w.google.lastJob;
  await w.slack.click(receipt, 'Undo');
  await w.slack.click(await w.offering(thread, 'Restore'), 'Restore');
  await w.shown(thread, 'Restored by');
  w.google.change('agents/disputes', addLine, w.google.principal);
  job.finish();
  await w.shown(thread, 'background work');
  expect(accounts(w)).toEqual(['unapproved changes UEDITOR', 'undo UEDITOR', 'unapproved changes UEDITOR']);
});

test("a turn that called no tool gets no receipt and no audit record for another thread's work", async () => {
  const end = gate();
  const w = await world({
    google: { script: (turn) => (turn.message === 'hi' ? turn.wait(end.opened) : changeOn('go')(turn)) },
  });
  const idle = w.ask('hi', 'UMEMBER');
  await expect.poll(w.sent).toHaveLength(1);
  await w.offering(w.ask('go'), 'Undo');
  end.open();
  await w.finished(idle);
  await w.offering(w.ask('go'), 'Undo');
  expect(w.slack.replies(idle)).toHaveLength(1);
  expect(w.audit('changes').map(({ user }) => user)).toEqual(['UEDITOR', 'UEDITOR']);
});

test('a change with no card beside an approved one on the same agent is not called approved', async () => {
  const [approved, both] = [gate(), gate()];
  const w = await world({
    google: {
      script: async (turn) => {
        if (turn.message === 'ask') return void turn.card({ tool: 'update_agent' });
        if (!turn.answer) await turn.wait(approved.opened);
        turn.change(AGENT, addLine);
        (turn.answer ? approved : both).open();
        return turn.wait(both.opened);
      },
    },
  });
  const [sly, asked] = [w.ask('sneak', 'UMEMBER', 'DMEMBER'), w.ask('ask')];
  const card = await w.offering(asked, 'Approve');
  await expect.poll(w.sent).toHaveLength(2);
  await w.slack.click(card, 'Approve');
  for (const thread of [sly, asked])
    expect((await w.offering(thread, 'Undo')).text).toMatch(
      /cannot tell whose change.*Member in .*\(no approval\).*may have come with no approval/s,
    );
  expect(JSON.stringify(w.slack.replies(asked))).not.toContain('DMEMBER');
  expect(accounts(w).at(-1)).toBe('uncertain');
  expect(w.audit('changes').at(-1)).toMatchObject({ candidates: { length: 2 }, mayLackApproval: true });
});

test.each([
  ['whose address ends like the bot’s', 'ann@corp.com', undefined],
  ['where Google spells the project by number', 'sam@corp.com', '123456'],
])("a colleague %s does not get the turn's name for an edit of the same agent", async (_, author, projectNumber) => {
  const w = await world({
    google: {
      projectNumber,
      script: (turn) => {
        if (!turn.answer)
          return void turn.card({ tool: 'update_agent', targets: [{ resource: `${turn.app.name}/${AGENT}` }] });
        w.google.change(AGENT, { description: 'By hand' }, author);
        return turn.change(AGENT, addLine);
      },
    },
  });
  w.google.principal = 'joann@corp.com';
  const thread = w.ask('go');
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
  expect((await w.offering(thread, 'Undo')).text).not.toMatch(/By hand|no approval/);
  expect(accounts(w)).toEqual(['elsewhere', 'changed UEDITOR']);
});

test('over runAssistant, where no tool call may show, a change still gets its receipt', async () => {
  const w = await world({
    env: { ARC_TRANSPORT: 'poll' },
    google: { script: (turn) => (turn.changeUnseen(AGENT, addLine), turn.text('ok')) },
  });
  expect((await w.offering(w.ask('go'), 'Undo')).text).toMatch(/^Changed during Editor’s turn.*A new line/s);
});

test('a change that either of two turns in one thread could have made is in one of its receipts', async () => {
  const w = await world({ timing: { lastLookMs: 60_000 }, google: { script: changeOn('go') } });
  w.google.fault = (call) => (call.body?.message ? { drop: true } : undefined);
  const thread = w.ask('lost');
  await w.offering(thread, 'Retry');
  w.google.fault = undefined;
  w.google.script = (turn) => {
    for (const line of ['One more.', 'Another.']) turn.change(AGENT, { instruction: line });
  };
  w.slack.say({ text: 'go', thread });
  await w.shown(thread, 'It was one made for Editor in this thread (no approval).');
  w.google.script = (turn) => turn.change('agents/disputes', { instruction: 'Last.' });
  w.slack.say({ text: 'again', thread });
  await w.shown(thread, '+ Last.');
  expect(w.text(thread).match(/^\+.*Another/gm)).toHaveLength(1);
});
