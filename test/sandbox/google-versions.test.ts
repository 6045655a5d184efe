import { describe, expect, it } from 'vitest';
import { DEFAULT_APP as APP } from '../../src/sandbox/google/index.js';
import { unlist } from '../../src/sandbox/google/version-routes.js';
import { SESSION, start } from './google-client.js';

const VERSIONS = `${APP}/versions`;
const PHONE = `${APP}/deployments/phone`;

describe('versions', () => {
  it('are listed, read and deleted by their etag, up to the limit', async () => {
    const { get, post, send } = await start({ maxVersions: 2, unchangedCreate: 'saves' });
    const [first, second] = [await post(VERSIONS), await post(VERSIONS)];
    expect((await post(VERSIONS)).error.status).toBe('RESOURCE_EXHAUSTED');
    expect((await get(`${VERSIONS}?orderBy=create_time desc`)).appVersions).toEqual([second, first]);
    expect((await get(first.name)).snapshot.agents).toHaveLength(3);
    expect((await send('DELETE', `${first.name}?etag=stale`)).status).toBe(409);
    expect((await send('DELETE', `${first.name}?etag=${first.etag}`)).status).toBe(200);
    expect((await get(first.name)).error.code).toBe(404);
  });

  it('of an unchanged draft are answered with the last one and its labels, and refused for a locked app', async () => {
    const { google, post } = await start({ unchangedCreate: 'returnsLast' });
    const name = google.saveVersion('Release', 'sam@example.com');
    const last = { name, displayName: 'Release', creator: 'sam@example.com' };
    expect(await post(VERSIONS, { displayName: 'Mine' })).toMatchObject(last);
    google.app.setLock(true, 'sam@example.com');
    expect((await post(VERSIONS)).error.status).toBe('FAILED_PRECONDITION');
    google.app.setLock(false, 'sam@example.com');
    google.change('app', { description: 'New' });
    expect((await post(VERSIONS)).creator).toBe(google.principal);
  });

  it('are listed newest first, without one that only GET finds', async () => {
    const { google, get } = await start();
    const [first, second] = [google.saveVersion('a'), google.saveVersion('b')];
    const { name } = unlist(google.app.saveVersion('system@google.com', {}));
    expect((await get(VERSIONS)).appVersions).toMatchObject([{ name: second }, { name: first }]);
    expect(await get(name)).toMatchObject({ name });
  });

  it.each([
    ['replaces', undefined],
    ['nothing', 'New'],
    ['nothingIfSaved', 'New'],
  ] as const)('are restored with the effect "%s"', async (restoreEffect, description) => {
    const { google, post, get } = await start({ restoreEffect, restoreMs: 'manual' });
    const name = google.saveVersion('Before');
    google.change('app', { description: 'New' });
    google.saveVersion('After');
    const operation = await post(`${name}:restore`);
    google.lastJob.finish();
    expect(await get(operation.name)).toMatchObject({ done: true, response: {} });
    expect([google.app.get('app')?.description, google.app.versions.size]).toEqual([description, 2]);
  });
});

describe('deployments', () => {
  it('are moved by a mask and an etag', async () => {
    const { google, get, send } = await start({ deployDraft: 'refuse' });
    const appVersion = google.saveVersion('v1');
    google.deploy('phone', 'draft');
    const { etag } = await get(PHONE);
    const patch = async (body: object) => (await send('PATCH', `${PHONE}?updateMask=appVersion`, body)).status;
    expect(await patch({ appVersion: `${VERSIONS}/gone`, etag })).toBe(404);
    expect(await patch({ appVersion, etag })).toBe(200);
    expect(await patch({ appVersion, etag })).toBe(409);
    expect(await patch({ appVersion: `${VERSIONS}/-` })).toBe(400);
    expect((await get(`${APP}/deployments`)).deployments).toMatchObject([
      { displayName: 'Phone', appVersion, channelProfile: { channelType: 'API' } },
    ]);
  });

  it('can protect the versions of a split', async () => {
    const { google, send } = await start({ deleteUsedVersion: 'refuse' });
    const [a, b] = [google.saveVersion('a'), google.saveVersion('b')];
    google.deploy('phone', { [a]: 90, [b]: 10 });
    expect((await send('DELETE', b)).status).toBe(400);
  });
});

it('keeps its own record of who changed what, and of what a restore discarded', async () => {
  const { google, chat, post } = await start({
    restoreMs: 'manual',
    script: (turn) => turn.change('tools/lock-card', null),
  });
  const version = google.saveVersion('Before');
  await chat({ message: 'hi' });
  google.deploy('phone', version);
  await post(`${version}:restore`);
  google.lastJob.finish();
  expect(google.app.history.filter(({ isChange }) => isChange)).toMatchObject([
    {
      cause: { kind: 'turn', turn: { session: SESSION } },
      discardedBy: version,
      entry: { action: 'Delete', dependentResources: [{ displayName: 'Lost Cards', tools: [] }] },
    },
    { cause: { kind: 'console' }, entry: { resourceType: 'Deployment' } },
    { cause: { kind: 'restore' } },
    { cause: { kind: 'restore' } },
  ]);
});

it('can spell the project by number, and takes both spellings', async () => {
  const { get } = await start({ projectNumber: '123' });
  const { name } = await get(APP);
  expect(name).toBe('projects/123/locations/us/apps/card-support');
  expect((await get(name)).displayName).toBe('Card Support');
});

it('refuses a direction for evaluation runs, and can say when to retry', async () => {
  const { google, get, send } = await start();
  expect((await get(`${APP}/evaluationRuns?orderBy=create_time desc`)).error.code).toBe(400);
  google.fault = () => ({ error: 'UNAVAILABLE', retryAfter: 7 });
  expect((await send('GET', APP)).headers.get('retry-after')).toBe('7');
});
