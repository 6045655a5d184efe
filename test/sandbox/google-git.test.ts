import { describe, expect, it } from 'vitest';
import { DEFAULT_APP as APP } from '../../src/sandbox/google/index.js';
import { Repository } from '../../src/sandbox/google/repository.js';
import { start } from './google-client.js';

const SAM = 'sam@example.com';

describe('an app’s metadata', () => {
  it('is replaced as a whole, by mask and etag, and the entry names the fields', async () => {
    const { google, get, send } = await start();
    google.app.update({ metadata: { team: 'cards' } }, SAM);
    const path = `${APP}?updateMask=locked,metadata`;
    const body = { locked: true, metadata: { a: 'b' } };
    expect((await send('PATCH', path, { ...body, etag: 'stale' })).status).toBe(409);
    expect((await send('PATCH', path, { ...body, etag: (await get(APP)).etag })).status).toBe(200);
    expect([google.app.metadata, google.app.locked]).toEqual([{ a: 'b' }, true]);
    google.app.setLock(false, SAM);
    google.change('app', { globalInstruction: 'Be brief.' });
    expect(google.app.changelogs.slice(1).map(({ description }) => description)).toEqual([
      'Update app fields: metadata, locked',
      'Update app fields: locked',
      'Update app fields: global_instruction',
    ]);
  });

  it.each([
    ['withUnlock', [400, 200]],
    ['refuse', [400, 400]],
    ['accept', [200, 200]],
  ] as const)('under a lock, with "%s"', async (lockedMetadata, statuses) => {
    const { google, send } = await start({ lockedMetadata });
    google.app.setLock(true, SAM);
    const patch = async (mask: string) =>
      (await send('PATCH', `${APP}?updateMask=${mask}`, { metadata: { a: 'b' } })).status;
    expect([await patch('metadata'), await patch('locked,metadata')]).toEqual(statuses);
  });

  it.each([
    ['restored', true, {}],
    ['counted', false, {}],
    ['kept', true, { a: 'b' }],
  ] as const)('in versions, with "%s"', async (versionMetadata, isSaved, metadata) => {
    const { google } = await start({ versionMetadata });
    const version = google.app.saveVersion(SAM, {});
    google.app.update({ metadata: { a: 'b' } }, SAM);
    expect(!!google.app.savedDraft).toBe(isSaved);
    google.app.restore(version, SAM);
    expect(google.app.metadata).toEqual(metadata);
  });
});

describe('a push from Git', () => {
  it('goes through the lock, makes everything anew and leaves its mark', async () => {
    const { google, post } = await start();
    const { app } = google;
    const git = new Repository(app);
    google.change('agents/disputes', { description: 'From the console' });
    git.commit('agents/front-desk', { description: 'From Git' });
    app.setLock(true, SAM);
    expect((await post(`${APP}/versions`)).error.status).toBe('FAILED_PRECONDITION');
    git.push(SAM);
    expect([app.get('agents/front-desk'), app.get('evaluations/lock-lost-card')]).toEqual([undefined, undefined]);
    expect(app.get(git.pathOf('evaluations/lock-lost-card'))?.displayName).toBe('Lock a lost card');
    expect(app.get(git.pathOf('agents/disputes'))?.description).toContain('Opens a case');
    expect(app.get(git.pathOf('agents/front-desk'))).toMatchObject({
      description: 'From Git',
      tools: [`${APP}/${git.pathOf('tools/verify-caller')}`],
    });
    expect([app.locked, app.versions.size]).toEqual([true, 1]);
    expect(JSON.parse(app.metadata['cxas.last_push']!)).toMatchObject({ by: SAM, seq: app.changelogs.length - 1 });
  });

  it('stops only for somebody else’s key that has not expired', async () => {
    const { google } = await start();
    const pushWith = (lock: object) => () => {
      google.app.update({ metadata: { 'cxas.lock': JSON.stringify(lock) } }, SAM);
      new Repository(google.app).push(SAM);
    };
    expect(pushWith({ by: 'kim' })).toThrow('locked by kim');
    expect(pushWith({ by: 'kim', until: '2999-01-01T00:00:00Z' })).toThrow('locked by kim');
    expect(pushWith({ by: 'kim', until: '2001-01-01T00:00:00Z' })).not.toThrow();
    expect(pushWith({ by: SAM })).not.toThrow();
  });
});

it('an app that is made again has a changelog that starts at 1', async () => {
  const { google, get } = await start();
  const { createTime } = await get(APP);
  google.change('agents/disputes', null);
  google.saveVersion('Old');
  google.app.remake();
  expect(google.change('agents/disputes', { description: 'New' })).toMatchObject({
    sequenceNumber: '1',
    action: 'Update',
  });
  expect(google.app.versions.size).toBe(0);
  expect((await get(APP)).createTime > createTime).toBe(true);
});
