import { expect, test } from 'vitest';
import { DAY_MS, later } from '../clock.js';
import { team } from '../loop/team.js';
import { releasing, served } from '../releases/releasing.js';
import { BAD, rolling } from '../rollouts/rolling.js';
import { gate, world } from '../world.js';
import { backups } from './bots.js';

const RESTORED = 'restored from a backup';
const STALE = 'no longer active';

/** Backs up a stopped bot, so that the backup has all that Slack shows, and lets the bot go on. */
async function backedUp(w: Parameters<typeof backups>[0]) {
  const backup = backups(w);
  await w.stop();
  await backup.take();
  await w.start();
  return backup;
}

test('a rollout whose calls were counted since is watched on, and its thread loses nothing', async () => {
  const w = await rolling();
  await w.begin();
  const backup = await backedUp(w);
  await w.calls(20);
  await w.says('20 calls counted');
  await backup.restore();
  await w.calls(20);
  await w.says('40 calls counted');
  await w.press('Finish');
  await w.offers('Roll back');
  expect(w.text(w.thread)).not.toContain(RESTORED);
});

test('a step since the backup is neither repeated nor blamed on the console, and the rollout goes on', async () => {
  const w = await rolling();
  await w.begin();
  const [before, backup] = [w.now(), await backedUp(w)];
  await w.press('Widen to 50%');
  await w.heard('widened the release');
  await w.press('Roll back');
  await w.offering(w.thread, 'Cancel');
  await backup.restore();
  await w.shown(w.thread, 'The release’s message goes on');
  await w.calls();
  await w.says(/Callers now get .*\(50%\).*100 calls counted/s);
  expect(w.text(w.thread)).not.toMatch(/outside Slack|not watched/);
  await w.slack.click(before, 'Widen to 50%', 'ULEAD');
  await w.told('ULEAD', 'nothing was done');
  await w.slack.click(await w.copy('Finish'), 'Finish', 'ULEAD');
  await w.offers('Roll back');
  expect([w.shares(), w.patches().length]).toEqual([['new 100'], 3]);

  await w.stop();
  later(2 * DAY_MS);
  await w.start();
  await w.says('The counting has ended');
  await w.restart();
  await w.press('Roll back');
  await expect.poll(() => w.labels(w.thread).filter((label) => label === 'Cancel')).toHaveLength(2);
});

test.each(['before', 'after'])('a version that turns out worse %s the restore is told of once', async (when) => {
  const w = await rolling({ line: BAD });
  await w.begin();
  await w.press('Widen to 50%');
  await w.heard('widened the release');
  const backup = await backedUp(w);
  if (when === 'after') await backup.restore();
  await w.calls(90);
  await w.shown(w.thread, 'does worse');
  if (when === 'before') await backup.restore();
  await w.calls(10);
  await w.says(/worse.*100 calls counted/s);
  expect(w.text(w.thread).match(/does worse/g)).toHaveLength(1);
});

test('a Roll back since the backup is not sent again, and ends the rollout', async () => {
  const w = await rolling();
  await w.begin();
  await w.press('Roll back');
  const preview = await w.offering(w.thread, 'Cancel');
  const backup = await backedUp(w);
  await w.slack.click(preview, 'Roll back', 'ULEAD');
  await w.offers();
  await backup.restore();
  await w.says('have since been moved to “Release 1”');
  await w.slack.click(preview, 'Roll back', 'ULEAD');
  await w.told('ULEAD', STALE);
  expect([w.shares(), w.patches().length]).toEqual([['old 100'], 2]);
});

test('a rollout that began since the backup says that it is not watched, and can be rolled back', async () => {
  const w = await rolling();
  const backup = await backedUp(w);
  await w.begin();
  await backup.restore();
  await w.shown(w.thread, 'its calls are not watched');
  await w.mailed('ULEAD', 'went live after the backup is not watched');
  await w.slack.click((await w.preview()).preview, 'Roll back');
  await expect.poll(w.shares).toEqual(['old 100']);
});

test('a second restore, of a backup of the restored store, still watches the rollout', async () => {
  const w = await rolling();
  await w.begin();
  const first = await backedUp(w);
  await w.press('Widen to 50%');
  await w.heard('widened the release');
  await first.restore();
  await w.calls(20);
  // The same news is sent once, and it names the backup's minute.
  later(60_000);
  const second = await backedUp(w);
  await w.press('Finish');
  await w.heard('to all callers');
  await second.restore();
  await w.calls(20);
  await w.says(/It then went to all callers.*40 calls counted/s);
  const notes = () => w.posts(w.slack.dm('ULEAD')).filter((text) => text.includes(RESTORED));
  await expect.poll(notes).toHaveLength(2);
  expect(w.patches()).toHaveLength(3);
});

test('an alarm is not raised again, and its thread says that its button is dead', async () => {
  const w = await releasing();
  const [moving, ending] = [gate(), gate()];
  w.google.script = async (turn) => {
    turn.text('Looking.');
    await moving.opened;
    turn.deploy('phone-line', 'Sneaked');
    await ending.opened;
    turn.text('Done');
  };
  const thread = w.ask('do your best', 'UMEMBER');
  await w.shown(thread, 'Looking.');
  const backup = backups(w);
  await backup.take();
  moving.open();
  await w.copy('Roll back');
  ending.open();
  await w.shown(thread, 'Updated deployment');
  await backup.restore();
  await w.shown(thread, 'The buttons above no longer work');
  await w.slack.click((await w.preview()).preview, 'Roll back');
  await expect.poll(() => served(w)).toBe('Release 1');
  expect([w.posts().join().match(/🚨/g)?.length, w.text(thread).match(/🚨/g)?.length]).toEqual([1, 1]);
});

test.each(['before', 'after'])('Arc gets the result of a run that ends %s the restore once', async (when) => {
  const w = await world();
  let finish!: () => void;
  w.google.script = async (turn) => {
    if (turn.message === 'run') {
      const run = await turn.runEvaluations({ outcomes: {} });
      finish = () => run.finish();
    }
    turn.text(turn.operationResult ? 'My comment.' : 'Started.');
  };
  const thread = w.ask('run');
  await w.finished(thread);
  await w.shown(thread, /0 of 5/);
  const backup = await backedUp(w);
  if (when === 'after') await backup.restore();
  finish();
  await w.finished(thread, 2);
  if (when === 'before') await backup.restore();
  w.slack.say({ text: 'thanks, and now?', thread });
  await w.finished(thread, 3);
  expect([w.sent().length, w.text(thread).includes(RESTORED)]).toEqual([3, when === 'before']);
});

test('a test message that was on its way is not said again, and later words do not go to Arc', async () => {
  const w = await team();
  const [reached, end] = [gate(), gate()];
  w.google.fault = (call) => (call.method === 'runSession' ? (reached.open(), end.opened) : undefined);
  await w.slack.command('/arc try I lost my card');
  await reached.opened;
  const backup = backups(w);
  await backup.take();
  end.open();
  await expect.poll(() => w.slack.history()).toHaveLength(1);
  const [thread] = w.slack.history();
  await w.offering(thread, 'Hand to Arc');
  await backup.restore();
  await w.shown(thread, RESTORED);
  w.slack.say({ text: '1234', thread });
  await w.finished(w.ask('hello'));
  expect([w.callsTo('runSession').length, w.sent()]).toEqual([1, ['hello']]);
});
