import { expect, test } from 'vitest';
import { held, seedPoints } from '../bot/versions.js';
import { releasing, served, tick } from './releasing.js';

// The prescribed role cannot rename a version, so a release of a restore point keeps that name.

test('a restore point that cannot be renamed is released and rolled back to under its own name', async () => {
  const w = await releasing();
  w.google.denied.add('ces.appVersions.update');
  await w.change();
  await w.finished(w.ask('hello'));
  const name = [...w.google.app.versions.values()].at(-1)!.displayName;
  expect(name).toMatch(/^arc-slack /);
  const { thread, request } = await w.request();
  expect(request.text).toContain(`“${name}” in place of “Release 1”`);
  await w.approve(request);
  await w.shown(thread, 'live on');
  expect(served(w)).toBe(name);
  expect(w.logs.filter(({ message }) => message.includes('renamed'))).toMatchObject([{ severity: 'DEBUG' }]);

  await w.ship('Release 3');
  const back = await w.preview();
  expect(back.preview.text).toContain(`“${name}”`);
  await w.slack.click(back.preview, 'Roll back');
  await expect.poll(() => served(w)).toBe(name);
});

test('an old restore point that callers were served stays, though the store that knew of it is lost', async () => {
  const w = await releasing();
  await w.stop();
  const [released, spare] = seedPoints(w, 2, 61);
  w.google.deploy('phone-line', released!);
  await w.ship('Release 3');
  await tick();
  await w.start();
  await w.finished(w.ask('hello'));
  await expect.poll(() => held(w, [spare!])).toEqual([]);
  expect(held(w, [released!])).toEqual([released]);
  expect((await w.preview()).preview.text).toContain(w.google.app.versions.get(released!)!.displayName);
});
