import { describe, expect, it } from 'vitest';
import { DEFAULT_APP as APP } from '../../src/sandbox/google/index.js';
import { SESSION, start, textIn, type Wire } from './google-client.js';

const hi = { message: 'hi' };

describe('every call', () => {
  it('needs the token, the permission, the quota and known parameters', async () => {
    const { google, get } = await start({ quotas: { reads: 1 } });
    expect((await get(`${APP}?view=FULL`)).error.code).toBe(400);
    expect(await get(APP)).toEqual({
      name: APP,
      displayName: 'Card Support',
      createTime: expect.any(String),
      updateTime: expect.any(String),
      etag: expect.any(String),
    });
    expect((await get(APP)).error.status).toBe('RESOURCE_EXHAUSTED');
    google.denied.add('ces.apps.get');
    expect((await get(APP)).error.message).toContain("'ces.apps.get' denied");
    google.token = 'another';
    expect((await get(APP)).error.status).toBe('UNAUTHENTICATED');
    expect(google.calls.map((call) => call.httpStatus)).toEqual([400, 200, 429, 403, 401]);
  });

  it('can fail, before or after it is applied', async () => {
    const { google, open } = await start();
    google.fault = () => ({ html: 502 });
    expect(await (await open(hi)).text()).toContain('<html>');
    google.fault = () => ({ drop: true });
    await expect(open(hi)).rejects.toThrow('fetch failed');
    expect(google.turns).toEqual([]);
    google.fault = () => ({ drop: true, after: true });
    await expect(open(hi)).rejects.toThrow('fetch failed');
    await expect.poll(() => google.turns[0]?.text).toBe('You said: hi');
  });
});

describe('sessions', () => {
  it('are listed in pages, deleted and expired', async () => {
    const { google, get, send } = await start();
    const other = google.seedSession({ messages: ['Question', 'Answer'], artifacts: { 'a.md': '# A' } });
    google.seedSession({ id: 'one' });
    const first = await get(`${APP}/assistantSessions?pageSize=1`);
    const second = await get(`${APP}/assistantSessions?pageSize=1&pageToken=${first.nextPageToken}`);
    expect([first, second].map((page) => page.assistantSessions[0].name)).toEqual([other.name, SESSION]);
    expect(second.nextPageToken).toBeUndefined();
    google.behaviour.deleteAllowed = false;
    expect((await send('DELETE', SESSION)).status).toBe(403);
    google.behaviour.deleteAllowed = true;
    await send('DELETE', SESSION);
    google.expireSession(other.name);
    expect(await get(`${APP}/assistantSessions`)).toEqual({});
  });

  it('have onboarding suggestions where those are enabled', async () => {
    const { google, post } = await start();
    const path = `${APP}:generateOnboardingSuggestions`;
    expect(await post(path, { maxSuggestions: 1 })).toMatchObject({ userProfile: 'NEW', suggestions: [{}] });
    google.behaviour.onboardingImplemented = false;
    expect((await post(path)).error.code).toBe(501);
  });
});

describe('changes', () => {
  it('are logged, and taken back by a restore', async () => {
    const { google, chat, get, post } = await start({
      restoreMs: 'manual',
      script: (turn) => turn.change('agents/disputes', { instruction: 'New' }),
    });
    const before = google.app.list('agents');
    const version = await post(`${APP}/versions`, { displayName: 'Before' });
    await chat(hi);
    google.change('agents/extra', { displayName: 'Extra' }, 'sam@example.com');
    const { changelogs } = await get(`${APP}/changelogs?orderBy=create_time desc&filter=resource_type = "Agent"`);
    expect(changelogs).toMatchObject([
      { action: 'Create', author: 'sam@example.com', sequenceNumber: '3' },
      { action: 'Update', author: google.principal, sequenceNumber: '2', newResource: { instruction: 'New' } },
    ]);

    const operation = await post(`${version.name}:restore`);
    expect(operation.done).toBeUndefined();
    google.lastJob.finish();
    expect((await get(operation.name)).done).toBe(true);
    expect(google.app.list('agents')).toEqual(before);
    expect(google.app.versions.size).toBe(2);
  });

  it('can be listed late, and only by the documented filters', async () => {
    const { google, get } = await start({ changelogDelayMs: 600_000 });
    google.change('app', { description: 'New' });
    const path = `${APP}/changelogs?filter=create_time > "2020-01-01T00:00:00Z"`;
    expect(await get(path)).toEqual({});
    google.app.flushChangelog();
    expect((await get(path)).changelogs).toMatchObject([{ resourceType: 'App' }]);
    expect((await get(`${APP}/changelogs?filter=sequence_number > 1`)).error.code).toBe(400);
  });
});

describe('long work', () => {
  it('reports the progress of a run, and takes its result once', async () => {
    const { google, chat, get } = await start({
      async script(turn) {
        if (turn.operationResult) turn.text('Done');
        else await turn.runEvaluations();
      },
    });
    const { response } = (await chat(hi)).find((event) => event.toolResponse).toolResponse;
    const run: string = (await get(response.operation)).metadata.evaluationRun;
    google.lastJob.step(2);
    expect((await get(run)).progress).toEqual({ totalCount: 5, completedCount: 2, passedCount: 2 });
    google.lastJob.finish();
    const { evaluationRuns } = await get(`${APP}/evaluationRuns`);
    expect(evaluationRuns.map((each: Wire) => each.progress.passedCount)).toEqual([4, 3]);
    expect((await get(evaluationRuns[1].evaluations[0])).displayName).toBe('Lock a lost card');

    const operationCompletedEvent = { operationName: response.operation, status: 'SUCCEEDED', deduplicationToken: 't' };
    expect(textIn(await chat({ operationCompletedEvent }))).toBe('Done');
    expect(textIn(await chat({ operationCompletedEvent }))).toContain('has already been processed for this session');
  });

  it('shows a detached job in the session', async () => {
    const { google, chat, get } = await start({ script: (turn) => turn.detachedJob() });
    await chat(hi);
    google.lastJob.fail();
    expect((await get(SESSION)).messages[1].chunks[0].typedPayload).toMatchObject({
      type: 'detached_assistant_status',
      value: { job_id: google.lastJob.name, status: 'FAILED' },
    });
  });
});

describe('Cloud Storage', () => {
  it('stores an upload and hands it to a turn', async () => {
    const { google, get, post, send, chat } = await start();
    const bucket = `/storage/v1/b/${google.app.bucket}`;
    await post(`/upload${bucket}/o?uploadType=media&name=up%2Fa%20b.txt`, 'héllo');
    expect(await get(`${bucket}/o/up%2Fa%20b.txt`)).toMatchObject({ name: 'up/a b.txt', size: '6' });
    expect(await (await send('GET', `${bucket}/o/up%2Fa%20b.txt?alt=media`)).text()).toBe('héllo');
    expect((await get(`${bucket}/o?prefix=up/`)).items).toHaveLength(1);
    await chat({ ...hi, attachedGcsUris: [`gs://${google.app.bucket}/up/a b.txt`] });
    expect(google.turns[0]?.request.attachments[0]?.bytes.toString()).toBe('héllo');
  });

  it('tells a missing bucket and missing permissions', async () => {
    const { google, get } = await start();
    expect((await get('/storage/v1/b/nowhere/o')).error.errors[0].reason).toBe('notFound');
    google.denied.add('storage.objects.create');
    const query = 'permissions=storage.objects.get&permissions=storage.objects.create';
    const { permissions } = await get(`/storage/v1/b/${google.app.bucket}/iam/testPermissions?${query}`);
    expect(permissions).toEqual(['storage.objects.get']);
  });
});
