import { describe, expect, it, vi } from 'vitest';
import { DEFAULT_APP as APP } from '../../src/sandbox/google/index.js';
import { start, type Wire } from './google-client.js';

const PHONE = `${APP}/deployments/phone`;
const RUN = `${APP}:runEvaluation`;
const DISPUTE = `${APP}/evaluations/dispute-charge`;
const SAM = 'sam@example.com';

describe('the draft', () => {
  it.each(['agents', 'tools', 'toolsets', 'guardrails', 'examples'])(
    'lists its %s on a locked app, as a snapshot has them but for what Google sets',
    async (collection) => {
      const { google, get } = await start();
      google.change(`${collection}/new`, { description: 'New' });
      const { snapshot } = await get(google.saveVersion('v1'));
      google.app.setLock(true, SAM);
      const set = { etag: expect.any(String), createTime: expect.any(String), updateTime: expect.any(String) };
      expect(await get(`${APP}/${collection}?fields=${collection},nextPageToken`)).toEqual({
        [collection]: snapshot[collection].map((item: Wire) => ({ ...item, ...set })),
      });
      expect(snapshot[collection][0]).not.toHaveProperty('etag');
      google.denied.add(`ces.${collection}.list`);
      expect((await get(`${APP}/${collection}`)).error.code).toBe(403);
    },
  );

  it('is listed in pages, in order and by a filter', async () => {
    const { get } = await start();
    const page = `${APP}/agents?pageSize=2&orderBy=name`;
    const { agents, nextPageToken } = await get(page);
    expect(agents).toMatchObject([{ displayName: 'Disputes' }, { displayName: 'Front Desk' }]);
    expect((await get(`${page}&pageToken=${nextPageToken}`)).agents).toMatchObject([{ displayName: 'Lost Cards' }]);
    expect((await get(`${APP}/agents?filter=display_name="Disputes"`)).agents).toHaveLength(1);
  });
});

it('relabels a version by a mask and an etag, unless the app is locked', async () => {
  const { google, get, send } = await start();
  const name = google.saveVersion('Old');
  const { etag } = await get(name);
  const patch = async (mask: string, body: object) => (await send('PATCH', `${name}?updateMask=${mask}`, body)).status;
  expect(await patch('snapshot', {})).toBe(400);
  expect(await patch('displayName,description', { displayName: 'New', description: 'Why', etag })).toBe(200);
  expect(await patch('displayName', { displayName: 'Old', etag })).toBe(409);
  expect(await patch('description', { displayName: 'Unmasked', description: 'Because' })).toBe(200);
  expect(await get(name)).toMatchObject({ displayName: 'New', description: 'Because' });
  expect(google.app.history.at(-1)).toMatchObject({ isChange: false, entry: { action: 'Update', resource: name } });
  google.app.setLock(true, SAM);
  expect(await patch('displayName', { displayName: 'Locked' })).toBe(400);
});

describe('runEvaluation', () => {
  it('tests a version or the draft, and passes by itself', async () => {
    const { google, get, post } = await start();
    const appVersion = google.saveVersion('v1');
    const config = { toolCallBehaviour: 'FAKE' };
    const operation = await post(RUN, { appVersion, config });
    await google.lastJob.ended;
    const run = await get((await get(operation.name)).response.evaluationRun);
    expect(run).toMatchObject({ appVersion, appVersionDisplayName: 'v1', config, progress: { passedCount: 5 } });
    expect(run).not.toHaveProperty('changelog');
    const ofDraft = await get((await post(RUN, { evaluations: [DISPUTE] })).metadata.evaluationRun);
    expect(ofDraft).toMatchObject({ changelog: expect.any(String), evaluations: [DISPUTE] });
    expect(ofDraft).not.toHaveProperty('appVersion');
    expect(await get(google.addRun({ version: appVersion }).target ?? '')).toMatchObject({ appVersion });
  });

  it.each([
    [{ appVersion: `${APP}/versions/gone` }, 404],
    [{ evaluations: [`${APP}/evaluations/gone`] }, 404],
    [{ evaluationDataset: `${APP}/evaluationDatasets/gone` }, 404],
    [{ evaluations: [DISPUTE], evaluationDataset: `${APP}/evaluationDatasets/a` }, 400],
    [{ config: { toolCallBehavior: 'FAKE' } }, 400],
  ])('refuses %j', async (body, code) => {
    const { google, post } = await start();
    expect([(await post(RUN, body)).error.code, google.app.runs.size]).toEqual([code, 1]);
  });

  it('runs a dataset, and a scenario five times', async () => {
    const { google, get, post } = await start();
    google.change('evaluations/angry', { scenario: { task: 'Complain' } });
    google.change('evaluationDatasets/a', { evaluations: [DISPUTE, `${APP}/evaluations/angry`] });
    const { metadata } = await post(RUN, { evaluationDataset: `${APP}/evaluationDatasets/a` });
    expect((await get(metadata.evaluationRun)).progress.totalCount).toBe(6);
    const { evaluations } = await get(`${APP}/evaluations?pageSize=2`);
    expect(evaluations.map((each: Wire) => ['golden', 'scenario'].filter((kind) => each[kind]))).toEqual([
      ['scenario'],
      ['golden'],
    ]);
  });

  it('lets a hook decide, and can show its run late', async () => {
    const { google, get, post } = await start({ runDelayMs: 60_000 });
    const version = google.saveVersion('v1');
    google.evaluating = vi.fn(() => ({ outcomes: { 'dispute-charge': 'fail' as const }, stepMs: undefined }));
    const { name, metadata } = await post(RUN, { appVersion: version, evaluations: [DISPUTE] });
    expect(google.evaluating).toHaveBeenCalledWith({ app: google.app, version, evaluations: ['dispute-charge'] });
    expect(metadata).toEqual({});
    expect((await get(`${APP}/evaluationRuns`)).evaluationRuns).toHaveLength(1);
    google.lastJob.step();
    const [run] = (await get(`${APP}/evaluationRuns`)).evaluationRuns;
    expect(run).toMatchObject({ name: (await get(name)).metadata.evaluationRun, progress: { failedCount: 1 } });
  });

  it('begins by itself after the delay', async () => {
    const { google, post } = await start({ runDelayMs: 20 });
    await post(RUN);
    await google.lastJob.ended;
    expect(google.lastJob.state).toBe('SUCCEEDED');
  });

  it.each([
    ['accept', 200],
    ['refuse', 400],
  ] as const)('on a locked app: %s', async (lockedRuns, status) => {
    const { google, send } = await start({ lockedRuns });
    google.app.setLock(true, SAM);
    expect((await send('POST', RUN, {})).status).toBe(status);
  });
});

describe('a deployment', () => {
  it('has its times, and a new etag after a move there and back', async () => {
    const { google, get } = await start();
    const version = google.saveVersion('v1');
    google.deploy('phone', version);
    const first = await get(PHONE);
    await vi.waitUntil(() => Date.now() > Date.parse(first.updateTime), { interval: 1 });
    google.deploy('phone', 'draft');
    google.deploy('phone', version);
    const last = await get(PHONE);
    expect([last.createTime, last.updateTime > first.updateTime]).toEqual([first.updateTime, true]);
    expect(last.etag).not.toBe(first.etag);
    google.behaviour.deploymentTimes = false;
    expect(await get(PHONE)).toEqual({ ...last, createTime: undefined, updateTime: undefined });
  });

  it('of a locked app moves only where the lock lets it', async () => {
    const { google, send } = await start();
    const appVersion = google.saveVersion('v1');
    google.deploy('phone', 'draft');
    google.app.setLock(true, SAM);
    const move = async () => (await send('PATCH', `${PHONE}?updateMask=appVersion`, { appVersion })).status;
    expect(await move()).toBe(400);
    expect(() => google.deploy('phone', appVersion)).toThrow('locked');
    google.behaviour.lockedDeployments = 'accept';
    expect(await move()).toBe(200);
    expect(google.deploy('phone', 'draft').action).toBe('Update');
    expect(() => google.change('agents/disputes', {})).toThrow('locked');
  });

  it('keeps its split until a PATCH names that too', async () => {
    const { google, get, send } = await start();
    const [a, b] = [google.saveVersion('a'), google.saveVersion('b')];
    google.deploy('phone', { [a]: 90, [b]: 10 });
    await send('PATCH', `${PHONE}?updateMask=appVersion`, { appVersion: b });
    expect(google.app.history.at(-1)?.served?.after).toEqual([
      { version: a, percent: 90 },
      { version: b, percent: 10 },
    ]);
    await send('PATCH', `${PHONE}?updateMask=experimentConfig,appVersion`, { appVersion: b, experimentConfig: {} });
    expect(google.app.history.at(-1)?.served?.after).toEqual([{ version: b, percent: 100 }]);
    expect(await get(PHONE)).not.toHaveProperty('experimentConfig');
  });
});

it('knows what each move served and who made it, and what a deleted version held', async () => {
  const { google, chat, send } = await start({
    logDeploymentBodies: false,
    script: (turn) => turn.deploy('phone', 'b'),
  });
  const a = google.saveVersion('a');
  google.deploy('phone', 'draft');
  await send('PATCH', `${PHONE}?updateMask=appVersion`, { appVersion: a });
  google.change('agents/disputes', null);
  await chat({ message: 'release' });
  google.change('deployments/phone', null);
  const [draft, first, second] = ['draft', ...google.app.versions.keys()].map((version) => [{ version, percent: 100 }]);
  expect(
    google.app.history.flatMap(({ cause, served }) => (served ? [[cause.kind, served.before, served.after]] : [])),
  ).toEqual([
    ['console', [], draft],
    ['call', draft, first],
    ['turn', first, second],
    ['console', second, []],
  ]);
  expect((await send('DELETE', a)).status).toBe(200);
  expect(google.app.everSaved(a)?.resources.get('agents/disputes')?.displayName).toBe('Disputes');
});
