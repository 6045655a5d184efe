import { expect, test } from 'vitest';
import { world } from '../world.js';
import { AGENT, addLine, changing, GUARDRAIL, previewed } from './changing.js';

async function pushed() {
  const w = await world({ google: { script: changing } });
  w.google.app.update({ metadata: { 'cxas.last_push': '{"seq":1}' } }, 'ci@example.com');
  return w;
}

test('a receipt says once what the next push will do, and how to keep the changes', async () => {
  const w = await pushed();
  w.google.script = (turn) => [AGENT, GUARDRAIL].forEach((path) => turn.change(path, addLine('New')));
  const { text } = await w.offering(w.ask('change both'), 'Undo');
  expect(text).toMatch(
    /next push will block on these changes or overwrite them. To keep them, run .?cxas pull.? and commit/,
  );
  expect(text.match(/from Git/g)).toHaveLength(1);
});

test('it goes once the change is undone', async () => {
  const w = await pushed();
  const { thread, receipt, preview } = await previewed(w);
  expect(receipt.text).toContain('block on this change or overwrite it');
  await w.slack.click(preview, 'Restore');
  await w.shown(thread, 'Undone by Editor');
  expect(w.text(thread)).not.toContain('Git');
});

test('a move of a deployment, and an app with other metadata, get no such line', async () => {
  const w = await pushed();
  w.google.deploy('phone-line', w.google.saveVersion('Release 1'));
  expect((await w.offering(w.ask('deploy'), 'Roll back')).text).not.toContain('Git');
  w.google.app.update({ metadata: { team: 'cards' } }, 'sam@example.com');
  expect((await w.offering(w.ask('change'), 'Undo')).text).not.toContain('Git');
});

test('a turn that only reads does not read the metadata', async () => {
  const w = await pushed();
  await w.finished(w.ask('explain'));
  expect(w.callsTo('apps.get').filter(({ query }) => query.fields?.includes('metadata'))).toEqual([]);
});

test.each([{ error: 'PERMISSION_DENIED' }, { delayMs: 60_000 }] as const)(
  'where the read of the app meets %j, the receipt comes and says so',
  async (fault) => {
    const w = await pushed();
    w.google.fault = ({ method }) => (method === 'apps.get' ? fault : undefined);
    expect((await w.offering(w.ask('change'), 'Undo')).text).toContain('could not check whether this app is pushed');
  },
);
