import { expect, test } from 'vitest';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { LINE, PROD, staging } from './staging.js';

test('two apps are read however people write them', async () => {
  const w = await staging();
  w.fix();
  for (const words of [
    'DEV  Prod',
    'dev to prod',
    'from dev to prod please',
    'dev → prod',
    'dev->prod',
    'dev => prod',
    'dev..prod',
    'dev, prod',
    'dev vs. prod',
    'between dev and prod.',
    '“dev” `prod`',
    '[dev] [prod]',
    'prod from dev',
    'prod ← dev',
    'Card Support Card Support Live',
    `https://ces.cloud.google.com/${DEFAULT_APP} https://ces.cloud.google.com/${PROD}`,
    `dev ${PROD}`,
  ])
    expect((await w.diff(words)).text, words).toMatch(/The drafts of dev and prod.* differ in 1 resource/);
  expect((await w.diff('prod dev')).text).toContain(`- ${LINE}`);
});

test('a slip is named, and a sentence goes to Arc', async () => {
  const w = await staging();
  for (const [words, answer] of [
    ['dev prdo', '“prdo” is no app or deployment that the bot could find. You may use dev and prod.'],
    ['dve prod', '“dve” is no app'],
    ['dve → prdo', '“dve” is no app'],
    ['dev DEV', 'the same app twice'],
    ['dev prod dev', 'Name two apps'],
    ['dev staging prod', 'Name two apps'],
  ])
    expect((await w.diff(words)).text, words).toContain(answer);
  expect((await w.answer(() => w.slack.command('/arc dif dev prod', { user: 'UMEMBER' }))).text).toContain(
    'Did you mean “/arc diff',
  );
  expect(w.sent()).toEqual([]);
  const questions = ['diff dev and prod and tell me what matters', 'diff the two greetings', 'diff dev prod?'];
  for (const question of questions) await w.slack.command(`/arc ${question}`);
  await expect.poll(() => w.sent().toSorted()).toEqual(questions.toSorted());
});

test('one app, or an app and its deployment, is still compared with what is live', async () => {
  const w = await staging();
  for (const id of ['web', 'dev']) w.google.deploy(id, w.google.saveVersion('Release 1'));
  w.fix();
  for (const words of ['', 'dev', 'dev web', 'dev dev'])
    expect((await w.diff(words)).text, words).toMatch(/The draft of dev differs in 1 resource from “Release 1”/);
});

test('it works on locked apps, and writes nothing', async () => {
  const w = await staging();
  w.fix();
  for (const app of [w.google.app, w.prod]) app.setLock(true, 'colleague@example.com');
  expect((await w.diff()).text).toContain(`+ ${LINE}`);
  expect(w.google.calls.filter(({ method }) => !/\.(get|list)$/.test(method))).toEqual([]);
});

test('the person must be let into both apps, and one of them must be used here', async () => {
  const w = await staging({ dev: { channels: ['CGENERAL'] } });
  w.slack.addChannel('CRANDOM');
  for (const words of ['dev prod', 'prod dev'])
    expect((await w.diff(words, 'UOTHER')).text).toContain('Only its editors and listed users may use prod');
  expect((await w.diff('dev prod', 'UMEMBER', 'CRANDOM')).text).toContain('does not work on dev here');
  expect(w.callsTo('agents.list')).toEqual([]);
  expect((await w.diff('dev prod', 'UMEMBER', 'CPROD')).text).toContain('are the same');
});

test('an app of ARC_APPS that nobody has chosen here is for editors', async () => {
  const w = await staging({
    env: { ARC_CONFIG: '', ARC_APP: DEFAULT_APP, ARC_APPS: PROD, ARC_EDITORS: 'UEDITOR', ARC_USERS: '*' },
  });
  for (const words of ['card-support live', 'live card-support']) {
    expect((await w.diff(words)).text).toContain('Only editors may do this');
    expect((await w.diff(words, 'UEDITOR')).text).toContain('are the same');
  }
});

test('a draft that cannot be read is not taken for an empty one', async () => {
  const w = await staging();
  w.google.denied.add('ces.tools.list');
  expect((await w.diff()).text).toMatch(/The draft of (dev|prod) could not be read.*ces.tools.list/s);
});

test('what does not fit is in a file, and the comparison stays', async () => {
  const w = await staging();
  w.fix(`${'A long line. '.repeat(200)}The end.`);
  w.google.change('agents/second-desk', { displayName: 'Disputes' });
  const comparison = await w.diff();
  expect(comparison.text).toMatch(/its diff is in the file.*Ambiguous, so not compared.*Agent “Disputes”/s);
  const again = await w.answer(() => w.slack.click(comparison, 'Send me the file', 'UMEMBER'));
  expect(again.buttons.map(({ label }) => label)).toContain('Carry over');
  await expect
    .poll(() => w.slack.files()[0]?.bytes.toString())
    .toMatch(/# Agent “Front Desk”.*The end\..*Disputes.*Card Support Live/s);
});
