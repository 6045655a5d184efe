import { describe, expect, it } from 'vitest';
import { BAD_LINES, DEFAULT_APP, type Sign } from '../../src/sandbox/google/index.js';
import { start, type Wire } from './google-client.js';

const DAY_MS = 86_400_000;
const PHONE = `${DEFAULT_APP}/deployments/phone`;
const iso = (ms: number): string => new Date(ms).toISOString();
const idOf = ({ name }: Wire): string => name.split('/').at(-1);

const MARKS: Record<Sign, RegExp> = {
  handover: /"displayName":"end_session","args":\{"session_escalated":true/,
  tool: /"response":\{"error"/,
  guardrail: /"name":"Guardrail","attributes":\{"name":"No full card numbers","triggered":true/,
  slow: /"perceived latency \(ms\)":4800/,
  code: /default_api\./,
};
const SIGNS = Object.keys(MARKS) as Sign[];
const signsIn = (call: Wire): Sign[] => SIGNS.filter((sign) => MARKS[sign].test(JSON.stringify(call)));

async function line() {
  const client = await start();
  const { google, get } = client;
  const first = google.saveVersion('first');
  google.deploy('phone', first);
  const list = (query: Record<string, string> = {}): Promise<Wire> =>
    get(`${DEFAULT_APP}/conversations?${new URLSearchParams(query).toString()}`);
  const ids = async (query: Record<string, string> = {}): Promise<string[]> => {
    const { conversations = [], nextPageToken: pageToken } = await list(query);
    return [...conversations.map(idOf), ...(pageToken ? await ids({ ...query, pageToken }) : [])];
  };
  const read = (id: string): Promise<Wire> => get(`${DEFAULT_APP}/conversations/${id}`);
  return { ...client, app: google.app, callers: google.callers, first, list, ids, read };
}

describe('the list of conversations', () => {
  it('pages through a stretch of 100,000 calls in each order', async () => {
    const { app, callers, ids } = await line();
    const to = Date.now();
    const made = callers.traffic(app, { count: 100_000, from: to - DAY_MS, to });
    const filter = `start_time >= "${iso(to - DAY_MS / 2)}" AND start_time < "${iso(to - DAY_MS / 2 + 216_000)}"`;
    const wanted = made.slice(50_000, 50_250);
    expect(await ids({ filter, pageSize: '1000' })).toEqual(wanted.toReversed());
    callers.listOrder = 'oldest';
    expect(await ids({ filter })).toEqual(wanted);
    callers.listOrder = 'shuffled';
    const shuffled = await ids({ filter });
    expect(shuffled).not.toEqual(wanted);
    expect(shuffled.toSorted()).toEqual(wanted);
  });

  it('refuses or ignores an upper bound, if told to', async () => {
    const { app, callers, ids, list } = await line();
    const id = callers.record(app, { at: Date.now() });
    const filter = `start_time < "${iso(Date.now() - DAY_MS)}"`;
    expect(await ids({ filter })).toEqual([]);
    callers.upperBound = 'ignored';
    expect(await ids({ filter })).toEqual([id]);
    callers.upperBound = 'refused';
    expect((await list({ filter })).error.status).toBe('INVALID_ARGUMENT');
  });

  it('searches as the console does, and refuses what is malformed', async () => {
    const { app, callers, ids, list } = await line();
    callers.record(app, { id: 'odd', at: 1, says: ['A "Gold" card \\ AND more'] });
    callers.record(app, { id: 'plain', at: 2 });
    const search = (text: string): Promise<string[]> =>
      ids({ filter: `(customer_conversation_id="${text}" OR ces_transcript.search("${text}"))` });
    expect(await search('\\"gold\\" CARD \\\\ AND')).toEqual(['odd']);
    expect(await search('plain')).toEqual(['plain']);
    for (const filter of ['ces_transcript.search("a"b")', 'ces_transcript.search("a\\")', 'start_time > "1"', 'x="1"'])
      expect((await list({ filter })).error.status).toBe('INVALID_ARGUMENT');
    expect((await list({ orderBy: 'start_time' })).error.status).toBe('INVALID_ARGUMENT');
    expect((await list({ pageToken: 'abc' })).error.status).toBe('INVALID_ARGUMENT');
  });

  it('takes several sources, and gives all without one', async () => {
    const { app, callers, ids, get } = await line();
    const made = (['LIVE', 'SIMULATOR', 'EVAL'] as const).map((source, at) => callers.record(app, { at, source }));
    expect(await ids()).toEqual(made.toReversed());
    const { conversations } = await get(`${DEFAULT_APP}/conversations?sources=LIVE&sources=EVAL`);
    expect(conversations.map(idOf)).toEqual([expect.stringMatching(/^evaluation-/), made[0]]);
  });

  it('has versions and turns only if told to', async () => {
    const { app, callers, list, first } = await line();
    callers.traffic(app, { count: 1 });
    expect(Object.keys((await list()).conversations[0]).join()).toBe('name,source,startTime,endTime,inputTypes');
    callers.listsVersion = callers.listsTurns = true;
    expect((await list()).conversations).toMatchObject([
      { deployment: PHONE, appVersion: first, turns: expect.any(Array) },
    ]);
  });

  it('lacks calls that are too new, and those made while logging was off', async () => {
    const { app, callers, ids, get } = await line();
    callers.appearsAfterMs = 60_000;
    const [old] = [Date.now() - DAY_MS, Date.now()].map((at) => callers.record(app, { at }));
    expect(await ids()).toEqual([old]);
    callers.appearsAfterMs = 0;
    callers.setLogging(app, false);
    callers.traffic(app, { count: 3 });
    callers.call(app, 'typed', ['Hello']);
    expect(await ids()).toHaveLength(2);
    expect((await get(DEFAULT_APP)).loggingSettings.conversationLoggingSettings.disableConversationLogging).toBe(true);
  });
});

it('forgets the calls that were made first, when told to keep only so many', async () => {
  const { app, callers, ids } = await line();
  const made = callers.traffic(app, { count: 5 });
  callers.logOf(app).keepLast(2);
  expect(await ids()).toEqual([made[4], made[3]]);
  expect(callers.get(app, made[2]!)).toBeUndefined();
});

describe('callers', () => {
  it.each(SIGNS)('meet the sign "%s" in a version with its line, and in a call recorded with it', async (sign) => {
    const { google, app, callers, read } = await line();
    const says = (): string[] => ['I have lost my card', '4242', 'Bye'];
    const [good = ''] = callers.traffic(app, { count: 1, says });
    google.change('agents/lost-cards', ({ instruction }) => ({
      instruction: `${String(instruction)}\n${BAD_LINES[sign]}`,
    }));
    google.deploy('phone', google.saveVersion('bad'));
    const [bad = ''] = callers.traffic(app, { count: 1, says });
    expect(signsIn(await read(good))).toEqual([]);
    expect(signsIn(await read(bad))).toEqual([sign]);
    expect(signsIn(await read(callers.record(app, { at: 1, signs: [sign] })))).toEqual([sign]);
  });

  it('have some trouble with any version, and are divided by a split', async () => {
    const { google, app, callers, first } = await line();
    const second = google.saveVersion('second');
    google.deploy('phone', { [first]: 90, [second]: 10 });
    const calls = callers.traffic(app, { count: 2000 }).map((id) => callers.get(app, id));
    const percent = (has: (call: Wire) => boolean): number => Math.round(calls.filter(has).length / 20);
    expect(Math.abs(percent(({ appVersion }) => appVersion === second) - 10)).toBeLessThanOrEqual(1);
    for (const [sign, usual] of Object.entries({ handover: 10, tool: 2, guardrail: 1, slow: 2, code: 0 }))
      expect(Math.abs(percent((call) => MARKS[sign as Sign].test(JSON.stringify(call))) - usual)).toBeLessThanOrEqual(
        1,
      );
  });

  it('may change version from turn to turn', async () => {
    const { google, app, callers, first } = await line();
    google.deploy('phone', { [first]: 50, [google.saveVersion('second')]: 50 });
    const versionsMet = (id: string): number => {
      callers.call(app, id, Array(12).fill('Hello'), 'phone');
      const exchanges = callers.logOf(app).get(id)?.exchanges();
      return new Set(exchanges?.map(({ appVersion }) => appVersion)).size;
    };
    expect(versionsMet('stays')).toBe(1);
    callers.staysWithVersion = false;
    expect(versionsMet('wanders')).toBe(2);
  });

  it('show no end and no sign until they hang up', async () => {
    const { app, callers, read } = await line();
    const id = callers.record(app, { at: Date.now(), signs: ['handover'], isRunning: true });
    expect([(await read(id)).endTime, signsIn(await read(id))]).toEqual([undefined, []]);
    callers.hangUp(app, id);
    expect([(await read(id)).endTime, signsIn(await read(id))]).toEqual([expect.any(String), ['handover']]);
  });
});

it('takes only a valid split', async () => {
  const { google, send, first } = await line();
  const second = google.saveVersion('second');
  const split = async (shares: [string, number][], state = 'RUNNING'): Promise<number> => {
    const trafficAllocations = shares.map(([appVersion, trafficPercentage]) => ({ appVersion, trafficPercentage }));
    const experimentConfig = { versionRelease: { state, trafficAllocations } };
    return (await send('PATCH', `${PHONE}?updateMask=experimentConfig`, { experimentConfig })).status;
  };
  const beside = (other: string, percent: number, rest = 100 - percent, state?: string): Promise<number> =>
    split(
      [
        [first, rest],
        [other, percent],
      ],
      state,
    );
  const draft = `${DEFAULT_APP}/versions/-`;
  expect([await beside(second, 10), await beside(draft, 10)]).toEqual([200, 200]);
  google.behaviour.splitDraft = 'refuse';
  const refused = [beside(draft, 10), beside(first, 10), beside(second, 0.5), beside(second, 10, 80)];
  refused.push(beside(second, 10, 90, 'PENDING'), split([[first, 100]]));
  expect(await Promise.all(refused)).toEqual(Array(6).fill(400));
  expect(await beside(`${DEFAULT_APP}/versions/gone`, 10)).toBe(404);
});
