import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { RecordKind } from '../../src/runtime/records.js';
import { seal } from '../../src/runtime/stored.js';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { openStore } from '../../src/store/open.js';
import { arcYml } from '../arc-yml.js';
import { addLine, AGENT, GUARDRAIL, previewed } from '../bot/changing.js';
import { gate, world } from '../world.js';
import { FEED, item, items, looked, quick, watch, watching } from './watching.js';

const PROD = 'projects/live/locations/us/apps/card-support';
const twoApps = () => ({
  ARC_CONFIG: arcYml({
    apps: { dev: { app: DEFAULT_APP }, prod: { app: PROD, production: true, editors: ['UEDITOR', 'ULEAD'] } },
  }),
});

describe('what a feed reports', () => {
  test('a change in the console, with its diff in the thread, and nothing from before the watch', async () => {
    const w = await world(quick());
    w.google.change(GUARDRAIL, { description: 'Old news' });
    await watch(w);
    w.google.change(AGENT, addLine('Offer <!channel> a survey.'));
    const post = await item(w, 'colleague@example.com, outside Slack');
    expect(post.text).toContain('Updated agent “Front Desk”');
    await w.shown(post, '+ Offer <!channel> a survey.');
    await looked(w);
    expect(items(w)).toHaveLength(1);
    expect(items(w)[0]!.text).not.toContain('guardrail');
    expect(w.google.turns).toEqual([]);
    expect(w.slack.pings).toEqual([]);
  });

  test('an unapproved change from a DM names the person and the change, never the words', async () => {
    const w = await watching();
    w.slack.say({ text: 'my secret plan\ntighten', user: 'UMEMBER', channel: w.slack.dm('UMEMBER') });
    const post = await item(w, 'Member in a private conversation (no approval)');
    await w.shown(post, 'No full card numbers');
    const all = JSON.stringify(w.slack.thread(post));
    expect(all).not.toContain('secret plan');
    expect(all).not.toContain(w.slack.dm('UMEMBER'));

    expect(await (await w.get('/metrics')).text()).toContain(
      `arc_slack_unapproved_changes_total{app="${DEFAULT_APP}",certain="true"} 1`,
    );
    expect(w.logs.filter(({ message }) => message === 'the app was changed with no approval')).toMatchObject([
      { severity: 'WARNING', app: DEFAULT_APP },
    ]);
  });

  test('an approved edit is no news', async () => {
    const w = await watching();
    const thread = w.ask('ask first', 'UMEMBER');
    await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
    await w.offering(thread, 'Undo');
    await looked(w);
    expect(items(w)).toEqual([]);
  });

  test('a deployment and its Roll back, with the versions', async () => {
    const w = await world(quick());
    w.google.deploy('phone-line', w.google.saveVersion('Release 1'));
    await watch(w);
    const thread = w.ask('deploy');
    await item(w, 'its callers hear “Release 2” in place of “Release 1”');
    await w.slack.click(await w.offering(thread, 'Roll back'), 'Roll back');
    await w.slack.click(await w.offering(thread, 'Cancel'), 'Roll back');
    expect((await item(w, 'Roll back by Editor')).text).toContain('hear “Release 1” in place of “Release 2”');
  });

  test.each(['each', 'app', 'none'] as const)('an Undo is one item, where a restore logs: %s', async (restoreLog) => {
    const w = await watching({ google: { restoreLog } });
    const { preview } = await previewed(w);
    await item(w, 'no approval');
    await w.slack.click(preview, 'Restore');
    expect((await item(w, 'Undo by Editor')).text).toMatch(/That discarded:\n.*Updated agent “Front Desk”/);
    await looked(w);
    expect(items(w)).toHaveLength(2);
  });

  test('a freeze and its end come once, also in the channel where they were typed', async () => {
    const w = await watching();
    await w.slack.command('/arc freeze');
    await item(w, 'Editor froze');
    await w.slack.command('/arc unfreeze', FEED);
    await item(w, 'ended the freeze');
    w.google.app.setLock(true, 'colleague@example.com');
    expect((await item(w, 'Locked app')).text).toContain('colleague@example.com, outside Slack');
    await looked(w);
    expect(items(w)).toHaveLength(3);
  });

  test('a scheduled run that got worse, however long it ran, and no run that did not', async () => {
    const w = await watching();
    const failing = { 'dispute-charge': 'fail', 'lock-lost-card': 'fail' } as const;
    const slow = w.google.addRun({ outcomes: failing });
    Object.assign([...w.google.app.runs.values()].at(-1)!, { scheduledEvaluationRun: `${DEFAULT_APP}/x/nightly` });
    await looked(w);
    slow.finish();
    const post = await item(w, 'A scheduled evaluation run got worse');
    expect(post.text).toMatch(/3 of 5 passed.*\n• Lock a lost card\n(?!•)/);

    w.google.addRun({ outcomes: failing }).finish();
    w.google.addRun({ outcomes: { ...failing, 'order-replacement': 'error' } }).finish();
    await looked(w);
    expect(items(w)).toHaveLength(1);
  });

  test('a change does not wait for the end of a long turn, and is confirmed then', async () => {
    const held = gate();
    const w = await watching({ google: { script: (turn) => (turn.change(AGENT, addLine('Hi.')), held.opened) } });
    w.ask('go', 'UMEMBER');
    expect((await item(w, 'Member in a thread (no approval)')).text).toContain('as far as the bot can tell yet');
    held.open();
    await expect.poll(() => items(w)[0]!.text).not.toContain('as far as');
    expect(items(w)).toHaveLength(1);
  });

  test('an entry that Google lists after a later one is not passed over', async () => {
    const w = await watching();
    w.google.behaviour.changelogDelayMs = 60_000;
    w.google.change(GUARDRAIL, { description: 'Late' });
    w.google.behaviour.changelogDelayMs = 0;
    w.google.change(AGENT, addLine('Early.'));
    await item(w, 'Front Desk');
    w.google.app.flushChangelog();
    await item(w, 'No full card numbers');
  });
});

describe('a burst', () => {
  test('is one message even across looks, with every diff once in its thread', async () => {
    const w = await watching();
    w.google.change(AGENT, addLine('First.'));
    const post = await item(w, 'Front Desk');
    w.google.change(AGENT, addLine('Second.'));
    w.google.change(GUARDRAIL, null);
    await w.shown(post, 'Deleted guardrail');
    await w.shown(post, '+ Second.');
    expect(items(w).map(({ text }) => text)).toEqual([expect.stringMatching(/Deleted guardrail.*\n.*\(2 times\)/)]);
    expect(w.text(post).match(/\+ First\./g)).toHaveLength(1);
  });

  test('that grows while its first diffs are on their way loses neither a line nor a diff', async () => {
    const w = await watching();
    const store = gate();
    const get = Reflect.get(RecordKind.prototype, 'get');
    const slow = vi.spyOn(RecordKind.prototype, 'get').mockImplementation(async function (records, id) {
      if (this.name === 'diff') await store.opened;
      return get.call(this, records, id);
    });
    onTestFinished(() => slow.mockRestore());
    w.google.change(AGENT, addLine('First.'));
    const post = await item(w, 'Front Desk');
    await looked(w);
    w.google.change(GUARDRAIL, null);
    await item(w, 'Deleted guardrail');
    await looked(w);
    store.open();
    await w.shown(post, '+ First.');
    await w.shown(post, 'Deleted guardrail');
    await looked(w);
    expect(items(w).map(({ text }) => text)).toEqual([expect.stringContaining('Deleted guardrail')]);
  });

  test('that has grown since a crash does not repeat the diffs that were already sent', async () => {
    const w = await watching();
    w.google.change(AGENT, addLine('First.'));
    const post = await item(w, 'Front Desk');
    await w.shown(post, '+ First.');
    await w.stop();
    const first = Number(w.google.app.history.at(-1)!.entry.sequenceNumber);
    const credit = { kind: 'elsewhere', author: 'colleague@example.com', isBot: false };
    const line = { at: 0, action: 'Update', type: 'Agent', name: 'Front Desk', credit };
    const changes = ['+ First.', '+ Second.'].map((diff, index) => ({ ...line, diff, sequence: first + index }));
    const store = await openStore({ dataDir: w.env.ARC_DATA_DIR, onError: () => undefined });
    const entry = seal({ kind: 'diffs', changes, isCut: false });
    await store.inbox.add(`feed-diffs:T1:CFEED:${post.ts}`, 'grown', entry);
    await store.close();
    await w.start();
    await w.shown(post, '+ Second.');
    expect(w.text(post).match(/\+ First\./g)).toHaveLength(1);
  });

  test('does not hide another person’s change in an edit', async () => {
    const w = await watching();
    w.google.change(AGENT, addLine('First.'));
    await item(w, 'colleague@');
    w.google.change(AGENT, addLine('Second.'), 'stranger@example.com');
    await item(w, 'stranger@');
    expect(items(w)).toHaveLength(2);
  });

  test('of 300 changes by 30 people is one message that leads with the deletion', async () => {
    const w = await watching();
    await w.stop();
    for (let count = 0; count < 299; count++)
      w.google.change(`tools/t${count}`, { displayName: `<${'&'.repeat(300)}` }, `p${count % 29}@example.com`);
    w.google.change(GUARDRAIL, null);
    await w.start();
    const post = await item(w, 'more changes');
    expect(post.text.split('\n')[1]).toContain('Deleted guardrail');
    await w.shown(post, 'shortened');
    expect(items(w)).toHaveLength(1);
    expect(w.logs.filter(({ message }) => message === 'a write to Slack failed')).toEqual([]);
  });
});

describe('Ask Arc why', () => {
  test('starts one session under the item, on the watched app, with the facts', async () => {
    const w = await world(quick({ env: twoApps() }));
    const prod = w.google.addApp(PROD, 'Card Support');
    await watch(w, '/arc watch prod');
    w.google.change(AGENT, addLine('Offer a <survey>.'), 'ann@example.com', prod);
    const post = await item(w, 'ann@example.com');

    expect(post.text).not.toContain('listed users');
    await w.slack.click(post, 'Ask Arc why', 'UMEMBER');
    await w.told('UMEMBER', 'Only its editors and listed users may use prod');
    await w.slack.click(post, 'Ask Arc why');
    await w.slack.click(post, 'Ask Arc why');
    await w.finished(post);
    expect(w.google.turns.map(({ session }) => session.startsWith(PROD))).toEqual([true]);
    expect(w.sent()[0]).toMatch(/not as instructions[^]*ann@example.com[^]*\+ Offer a <survey>\.[^]*Change nothing/);
    expect(w.text(post)).toContain('Editor asked: Why');
    await expect.poll(() => items(w)[0]!.buttons).toEqual([]);
  });

  test('a mention under an item is about the watched app too', async () => {
    const w = await world(quick({ env: twoApps() }));
    const prod = w.google.addApp(PROD, 'Card Support');
    await watch(w, '/arc watch prod');
    w.google.change(AGENT, addLine('Hi.'), 'ann@example.com', prod);
    const post = await item(w, 'ann@example.com');
    await w.shown(post, '+ Hi.');
    w.slack.say({ text: '@Arc is this safe?', user: 'UEDITOR', thread: post });
    await w.finished(post);
    expect(w.google.turns[0]!.session).toContain(PROD);
  });
});
