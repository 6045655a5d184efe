import { describe, expect, test } from 'vitest';
import type { Turn } from '../../src/sandbox/google/index.js';
import { gate, world } from '../world.js';
import { accounts, addLine, AGENT, changing, previewed } from './changing.js';

describe('receipts', () => {
  test('an approved change shows the resource, the people and the diff, once', async () => {
    const w = await world({ google: { script: changing } });
    const thread = w.ask('ask first', 'UMEMBER');
    await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
    const receipt = await w.offering(thread, 'Undo');
    expect(receipt.text).toMatch(/^Changed during Member’s turn.*Updated agent.*Asked by Member · approved by Editor/s);
    expect(receipt.markdown).toMatch(/```diff\n.*\n\+ ?Say hello warmly\./s);
    expect(receipt.text).not.toMatch(/no approval|gserviceaccount|Live/);
    w.slack.say({ text: '@Arc thanks', thread });
    await w.finished(thread, 3);
    expect(w.text(thread).match(/Changed during/g)).toHaveLength(1);
    expect(w.audit('changes')).toMatchObject([
      { user: 'UMEMBER', approvedBy: 'UEDITOR', resources: [`${w.google.app.name}/${AGENT}`] },
    ]);
    expect(w.slack.pings.filter(({ ts }) => ts === receipt.ts)).toEqual([]);
  });

  test('a change with no approval is flagged, and so is one that the approval did not cover', async () => {
    const w = await world({ google: { script: changing } });
    await w.shown(w.ask('change'), 'came with no approval');
    const thread = w.ask('ask first');
    const card = await w.offering(thread, 'Approve');
    w.google.script = (turn) => [changing(turn), turn.change('tools/lock-card', { description: 'New' })];
    await w.slack.click(card, 'Approve');
    expect((await w.shown(thread, 'came with no approval')).text.split('came with no approval')).toEqual([
      expect.stringMatching(/Updated agent.*Updated tool/s),
      expect.any(String),
    ]);
  });

  test.each([
    ['stopped', (turn: Turn) => turn.wait()],
    ['failed', (turn: Turn) => turn.abort('INTERNAL', 'Oops')],
  ])('a %s turn gets its receipt', async (kind, end) => {
    const w = await world({ google: { script: (turn) => Promise.resolve(changing(turn)).then(() => end(turn)) } });
    const thread = w.ask('change');
    const reply = await w.shown(thread, 'Done');
    if (kind === 'stopped') await w.slack.click(reply, 'Stop');
    expect((await w.offering(thread, 'Undo')).text).toContain('Updated agent');
  });

  test('earlier changes, equal updates and saved versions are not listed; late entries and further pages are', async () => {
    const w = await world({ google: { maxPageSize: 3 }, timing: { lateLookMs: 1_000 } });
    w.google.change('agents/disputes', addLine('Earlier'));
    w.google.script = (turn) => {
      turn.change(AGENT, {});
      for (let n = 0; n < 7; n++) turn.change(`tools/t${n}`, { displayName: `t${n}` });
      w.google.behaviour.changelogDelayMs = 60_000;
      turn.change('tools/late', { displayName: 'late', apiKey: 'hunter2hunter2' });
    };
    const thread = w.ask('change');
    expect((await w.shown(thread, 'Changed during')).text.match(/(Created|Updated) \w+/g)).toEqual(
      Array(7).fill('Created tool'),
    );
    w.google.app.flushChangelog();
    expect((await w.shown(thread, 'recorded late')).text).toMatch(/Created tool “late”.*apiKey/s);
    expect(w.text(thread)).not.toContain('hunter2');
  });

  test('a long diff comes as a file', async () => {
    const w = await world({ google: { script: (turn) => turn.change(AGENT, addLine('A ``` rule\n'.repeat(500))) } });
    const thread = w.ask('change');
    await w.shown(thread, 'diffs are in the file');
    await expect.poll(() => String(w.slack.files(thread)[0]?.bytes).match(/A ``` rule/g)?.length).toBe(500);
  });

  test("a colleague's and another thread's changes are left out, and a card warns without naming a private thread", async () => {
    const w = await world();
    const [begun, end] = [gate(), gate()];
    w.google.script = async (turn) => {
      if (turn.message === 'other')
        return turn
          .wait(begun.opened)
          .then(() => turn.change('tools/lock-card', { description: 'New' }))
          .then(() => turn.wait());
      begun.open();
      await turn.wait(end.opened);
      turn.change(AGENT, addLine('Ours'));
      w.google.change('agents/disputes', addLine('Theirs'));
      return turn.card({ tool: 'update_app' });
    };
    const other = w.ask('other', 'UMEMBER', 'DMEMBER');
    await expect.poll(w.sent).toHaveLength(1);
    const thread = w.ask('ours');
    await w.shown(other, 'update_tool');
    end.open();
    expect((await w.shown(thread, 'Changed during')).text.match(/Updated.*|Ours|Theirs/g)).toEqual([
      'Updated agent “Front Desk”',
      'Ours',
    ]);
    const card = await w.shown(thread, 'Another thread is changing this app too');
    expect(JSON.stringify(card.blocks)).not.toContain('DMEMBER');
  });

  test('a card warns of another thread only while that has a call that did not fail', async () => {
    const w = await world();
    const [failing, end] = [gate(), gate()];
    w.google.script = async (turn) => {
      if (turn.message !== 'other') return void turn.card({ tool: 'update_app' });
      const answer = turn.startTool('update_tool');
      await turn.wait(failing.opened);
      answer({ error: 'The app is busy' });
      return turn.wait(end.opened);
    };
    const card = async () => (await w.offering(w.ask('ours'), 'Approve')).text;
    await w.shown(w.ask('other', 'UMEMBER'), 'update_tool');
    await expect.poll(card).toMatch(/Another thread is changing this app too, as of/);
    failing.open();
    await expect.poll(card).not.toContain('Another thread');
    end.open();
  });

  test.each([
    ['Google is down', { error: 'UNAVAILABLE' }, 'keeps trying'],
    ['the token has expired', { error: 'UNAUTHENTICATED' }, 'credentials are missing or have expired'],
    [
      'the changelog is denied',
      { error: 'PERMISSION_DENIED', message: "Permission 'ces.changelogs.list' denied" },
      'ces.changelogs.list',
    ],
  ] as const)(
    'when %s the thread hears so once, and the receipt comes late, across a restart',
    async (_, fault, why) => {
      const w = await world({ google: { script: changing } });
      w.google.fault = (call) => (call.method === 'changelogs.list' && w.google.turns.length > 0 ? fault : undefined);
      const thread = w.ask('change');
      await w.shown(thread, why);
      await w.restart();
      const tried = w.callsTo('changelogs.list').length;
      await expect.poll(() => w.callsTo('changelogs.list').length).toBeGreaterThan(tried + 1);
      w.google.fault = undefined;
      expect((await w.offering(thread, 'Undo')).text).toContain('Say hello warmly');
      await w.shown(thread, 'receipt is below');
      expect(w.text(thread).match(/could not be read|⏳/g)).toHaveLength(1);
      expect(accounts(w)).toEqual(['unapproved changes UEDITOR']);
    },
  );

  test('after a delay, a turn that changed nothing is told so', async () => {
    const w = await world({ google: { script: (turn) => turn.tool('run_kestrel_python') } });
    w.google.denied.add('ces.changelogs.list');
    const thread = w.ask('look');
    await w.shown(thread, 'keeps trying');
    w.google.denied.clear();
    await w.shown(thread, 'shows no change by this turn');
    expect(w.text(thread)).not.toContain('⏳');
  });

  test('a turn that began before a slow changelog answered still gets its receipt, and only its own changes', async () => {
    const w = await world({ google: { script: changing }, timing: { saveWaitMs: 100 } });
    w.google.change('agents/disputes', addLine('Long ago')).createTime = '2020-01-01T00:00:00Z';
    const slow = gate();
    w.google.fault = (call) => (call.method === 'changelogs.list' ? slow.opened : undefined);
    const thread = w.ask('change');
    await w.finished(thread);
    slow.open();
    const receipt = await w.shown(thread, 'Changed during');
    expect(receipt.text).toMatch(/Say hello warmly.*no Undo: no version of the app could be saved in time/s);
    expect(receipt.text).not.toContain('Long ago');
  });

  test('what changed with a deleted tool is named, and audited', async () => {
    const w = await world({ google: { script: (turn) => turn.change('tools/lock-card', null) } });
    await w.shown(w.ask('go'), /Deleted tool “lock_card”.*also changed “Lost Cards”/s);
    expect(w.audit('changes')[0].resources).toEqual(
      ['tools/lock-card', 'agents/lost-cards'].map((path) => `${w.google.app.name}/${path}`),
    );
  });

  test("a caller's words in an evaluation reach neither Slack nor a diff", async () => {
    const golden = { turns: [{ steps: [{ userInput: { text: 'My name is on the card' } }] }] };
    const w = await world({
      google: { script: (turn) => turn.change('evaluations/from-call', { golden, lastCompletedResult: golden }) },
    });
    const { text } = await w.shown(w.ask('go'), 'Created evaluation');
    expect(text).toContain('conversation text left out');
    expect(text).not.toContain('My name');
  });

  test('many changes make one receipt, with a file that has them all', async () => {
    const script = (turn: Turn) =>
      Array.from({ length: 230 }, (_, n) => turn.change(`tools/t${n}`, { description: `d${n}` }));
    const w = await world({ google: { script } });
    const thread = w.ask('go');
    const receipt = await w.offering(thread, 'Undo');
    await w.shown(thread, /And 205 more changes.*205 of those came with no approval/s);
    await expect.poll(() => String(w.slack.files(thread)[0]?.bytes).match(/^\+ description/gm)?.length).toBe(230);
    await w.restart();
    await w.slack.click(receipt, 'Undo');
    await w.offering(thread, 'Restore');
    expect(w.text(thread).match(/Editor in this thread.*Created tool/g)).toHaveLength(230);
  });

  test.each([
    ['the draft', (): string => 'draft', /Live: “Web” serves the draft, so callers already hear/],
    ['a share of the draft', (version: string) => ({ draft: 10, [version]: 90 }), /Live: “Web” \(10% of its calls\)/],
  ])('a receipt and a preview name a deployment that serves %s', async (_, serves, sentence) => {
    const w = await world({ google: { script: changing } });
    const version = w.google.saveVersion('Release 1');
    w.google.deploy('web', serves(version));
    w.google.deploy('phone', version);
    const { receipt, preview } = await previewed(w);
    expect(receipt.text).toMatch(sentence);
    expect(preview.text).toMatch(/Live: “Web”.*the restore reaches callers at once/);
    expect(receipt.text + preview.text).not.toContain('Phone');
  });

  test('a card names the deployments that serve the draft, before anybody approves', async () => {
    const w = await world({ google: { script: changing } });
    expect((await w.offering(w.ask('ask first'), 'Approve')).text).not.toContain('Live');
    for (const id of ['web', 'phone']) w.google.deploy(id, 'draft');
    expect((await w.offering(w.ask('ask first'), 'Approve')).text).toContain(
      '“Web” and “Phone” serve the draft, so an edit reaches callers at once',
    );
  });

  test('a receipt says so when it cannot tell whether the change is live', async () => {
    const w = await world({ google: { script: changing } });
    w.google.denied.add('ces.deployments.list');
    expect((await w.offering(w.ask('change'), 'Undo')).text).toContain('not known whether callers hear the draft');
  });

  test('the answer does not wait for the receipt', async () => {
    const w = await world({ google: { script: changing } });
    const read = gate();
    w.google.fault = (call) =>
      call.method === 'changelogs.list' && w.google.turns.length > 0 ? read.opened : undefined;
    const thread = w.ask('change');
    await w.finished(thread);
    read.open();
    await w.offering(thread, 'Undo');
  });
});

describe('/arc changes', () => {
  test('it names the app, leads with people and threads, and keeps a private thread private', async () => {
    const w = await world({ google: { script: changing } });
    w.google.change('agents/disputes', addLine('By hand'));
    const thread = w.ask('ask first', 'UMEMBER');
    await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
    await w.offering(thread, 'Undo');
    await w.offering(w.ask('tighten', 'UMEMBER', 'DMEMBER'), 'Undo');
    w.google.change('tools/lock-card', { description: 'By hand' }, 'sam@example.com');
    await w.slack.command('/arc changes');
    const list = await w.told('UEDITOR', 'Recent changes');
    expect(list.text).toMatch(
      /Card Support.*sam@example.com, outside Slack.*Member in a private conversation \(no approval\).*Member in a thread \(approved by Editor\).*colleague@example.com/s,
    );
    expect(JSON.stringify(list.blocks)).toContain(`CGENERAL/p${thread.ts.replace('.', '')}`);
    expect(JSON.stringify(list.blocks)).not.toMatch(/DMEMBER|gserviceaccount/);
  });

  test('it pages without a gap or a repeat, and opens a diff', async () => {
    const w = await world();
    for (let n = 0; n < 25; n++) {
      w.google.change(`tools/t${n}`, { description: `d${n}`, apiKey: 'hunter2hunter2' });
      w.google.saveVersion(`v${n}`);
    }
    const names = (message: { text: string }) => message.text.match(/(?<=“t)\d+/g)!.map(Number);
    await w.slack.command('/arc changes');
    const first = await w.told('UEDITOR', 'Recent changes');
    const seen = names(first);
    w.google.change('tools/t99', { description: 'Meanwhile' });
    await w.slack.click(first, 'Older');
    const second = await w.told('UEDITOR', 'page 2');
    seen.push(...names(second));
    await w.slack.click(second, 'Older');
    const third = await w.told('UEDITOR', 'page 3');
    expect([...seen, ...names(third)]).toEqual(Array.from({ length: 25 }, (_, n) => 24 - n));
    expect(third.buttons.map(({ label }) => label)).not.toContain('Older');
    await w.slack.click(third, 'Diff');
    const diff = await w.told('UEDITOR', '+ description: "d4"');
    expect(diff.text).not.toContain('hunter2');
    await w.slack.click(diff, 'Back to the list');
    await expect.poll(() => w.slack.ephemerals('UEDITOR').at(-1)?.text).toContain('page 3');
  });

  test.each(['each', 'app', 'none'] as const)('an Undo is one entry (the restore logs %s)', async (restoreLog) => {
    const w = await world({ google: { script: changing, restoreLog } });
    const { thread, preview } = await previewed(w);
    await w.slack.click(preview, 'Restore');
    await w.shown(thread, 'Restored by');
    await w.slack.command('/arc changes');
    const { text } = await w.told('UEDITOR', 'Recent changes');
    expect(text.match(/Undo by Editor|(Updated|Restored) (agent|app)|discarded by Editor/g)).toEqual([
      'Undo by Editor',
      'Updated agent',
      'discarded by Editor',
    ]);
  });
});
