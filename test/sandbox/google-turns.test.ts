import { once } from 'node:events';
import { describe, expect, it } from 'vitest';
import { DEFAULT_APP, type Script } from '../../src/sandbox/google/index.js';
import { SESSION, eventsIn, start, textIn, type Wire } from './google-client.js';

const hi = { message: 'hi' };
const attach = { attachOnly: true, resumeFromSequenceNumber: '2' };
const hang: Script = async (turn) => {
  turn.text('Partial');
  await turn.wait();
};

describe('a streamed turn', () => {
  it('is framed like the service and creates its session', async () => {
    const { open, get } = await start();
    const body = await (await open(hi)).text();
    expect(body).toMatch(/^(data: .*\n\n){2}data: .*\n$/);
    expect(eventsIn(body)).toMatchObject([
      { turnMetadata: {}, sequenceNumber: '1', turnInProgress: true },
      { textChunk: 'You said: hi', sequenceNumber: '2' },
      { turnCompleted: { turnId: '0', reason: 'COMPLETED', finalSequenceNumber: '3' } },
    ]);
    const session = await get(SESSION);
    expect(session.messages.map((message: Wire) => message.chunks[0].text)).toEqual(['hi', 'You said: hi']);
    expect(Object.keys(session)).toEqual(['name', 'requestor', 'state', 'createTime', 'updateTime', 'messages']);
  });

  it('is a JSON array without alt=sse, and empty for a missing app', async () => {
    const { post, chat } = await start();
    expect(textIn(await post(`${SESSION}:streamChatAiAssistant`, hi))).toBe('You said: hi');
    expect(await chat(hi, `${DEFAULT_APP}x/assistantSessions/one`)).toMatchObject([{ turnCompleted: {} }]);
  });

  it.each([
    {},
    { message: 'hi', user: 'me' },
    { message: 'hi', attachOnly: true },
    { attachOnly: true, resumeFromSequenceNumber: 2 },
    { confirmationResponse: { confirmationId: 'a', confirmed: true, answerText: 'yes' } },
    { message: 'hi', attachedGcsUris: ['gs://nowhere/file.pdf'] },
  ])('refuses %j', async (body) => {
    const { open } = await start();
    expect(await (await open(body)).json()).toMatchObject({ error: { code: 400, status: 'INVALID_ARGUMENT' } });
  });

  it('needs a valid id, and a created session where creation is not lazy', async () => {
    const { google, open, post } = await start();
    expect((await open(hi, `${DEFAULT_APP}/assistantSessions/-one`)).status).toBe(400);
    google.behaviour.lazyCreation = false;
    expect((await open(hi)).status).toBe(404);
    await post(`${DEFAULT_APP}/assistantSessions`, { assistantSessionId: 'one' });
    expect((await open(hi)).status).toBe(200);
  });

  it('saves artifacts, suggestions and the title', async () => {
    const { google, chat, get } = await start({
      script(turn) {
        turn.artifact('a.md', '# A');
        turn.artifact('b.md', '# B', { failed: true });
        turn.suggest('Next');
        turn.title('Topic');
      },
    });
    const states = (await chat(hi)).flatMap((event) => event.artifactChunk?.state ?? []);
    expect(states.join(' ')).toBe('STARTED DELTA CLOSED FINALIZED STARTED DELTA CLOSED FAILED');
    const session = await get(SESSION);
    expect(session).toMatchObject({
      artifacts: [{ displayName: 'a.md', turnIndex: 1 }],
      userResponseSuggestions: { suggestions: ['Next'] },
      sessionCheckpoint: { userIntent: 'Topic' },
    });
    expect(google.storage.get(session.artifacts[0].gcsUri)?.bytes.toString()).toBe('# A');
  });

  it('plays raw bytes and records their text', async () => {
    const { google, open, get } = await start();
    const bytes = 'data: {"textChunk":"Grüße"}\r\n\r\ndata:{"turnCompleted":{}}';
    google.playNext(bytes, { byteByByte: true });
    expect(await (await open(hi)).text()).toBe(bytes);
    expect((await get(SESSION)).messages[1].chunks[0].text).toBe('Grüße');
  });
});

describe('a turn without its connection', () => {
  it('goes on after a cut, and gives a compacted snapshot', async () => {
    const { google, chat, get } = await start({
      async script(turn) {
        await turn.stream('abc', { size: 1 });
        turn.cut();
        await turn.attached();
        turn.text('d');
      },
    });
    await expect(chat(hi)).rejects.toThrow('terminated');
    expect((await get(SESSION)).activeTurn.status).toBe('DISCONNECTED');
    expect(await chat(attach)).toMatchObject([
      { resumeSnapshot: { resolvedSequenceNumber: '4', events: [{ turnMetadata: {} }, { textChunk: 'abc' }] } },
      { textChunk: 'd', sequenceNumber: '5' },
      { turnCompleted: { finalSequenceNumber: '6' } },
    ]);
    expect(google.turns[0]?.text).toBe('abcd');
  });

  it('stands still after a handoff, and can go back', async () => {
    const { google, chat, get } = await start({
      async script(turn) {
        turn.text('Kept. ');
        const mark = turn.mark();
        turn.text('Lost.');
        await turn.rewind(mark);
        turn.text('New.');
      },
    });
    expect((await chat(hi)).at(-1).handoff.reason).toBe('SERVER_RESTART');
    expect((await get(SESSION)).activeTurn.status).toBe('RESUMING');
    expect((await chat(attach))[0].resumeSnapshot.resolvedSequenceNumber).toBe('2');
    expect(google.turns[0]?.text).toBe('Kept. New.');
  });

  it('is heard by a new connection when the old one is silent', async () => {
    const { open, chat } = await start({
      async script(turn) {
        turn.goSilent();
        await turn.attached();
        turn.text('Here');
      },
    });
    await open(hi);
    expect(textIn(await chat(attach))).toBe('Here');
  });

  it('reads as abandoned once, and is abandoned when nobody returns', async () => {
    const { google, chat, get } = await start({ orphanMs: 5, script: (turn) => turn.abandon({ unannounced: true }) });
    await expect(chat(hi)).rejects.toThrow('terminated');
    expect((await get(SESSION)).activeTurn.status).toBe('ABANDONED');
    expect((await get(SESSION)).activeTurn).toBeUndefined();
    google.script = (turn) => turn.handoff();
    await chat(hi);
    await expect.poll(() => google.turns[1]?.outcome).toBe('ABANDONED');
  });

  it('can end in a bare error object', async () => {
    const { open } = await start({ script: (turn) => turn.abort('INTERNAL', 'Broke', { bare: true }) });
    const body = await (await open(hi)).text();
    expect(JSON.parse(body.split('\n\n')[1] ?? '')).toMatchObject({ error: { code: 500, message: 'Broke' } });
  });

  it('answers an attach to an idle session as it is set to', async () => {
    const { google, chat, open } = await start();
    await chat(hi);
    expect(textIn((await chat(attach))[0].resumeSnapshot.events)).toBe('You said: hi');
    google.behaviour.idleAttach = 'completed';
    expect(await chat(attach)).toHaveLength(1);
    google.behaviour.idleAttach = 'error';
    expect((await open(attach)).status).toBe(400);
    google.behaviour.attachAvailable = false;
    expect(await chat(attach)).toMatchObject([{ turnCompleted: { reason: 'RESUME_UNAVAILABLE' } }]);
  });
});

describe('interrupting', () => {
  it.each([
    ['completed', { turnCompleted: { reason: 'COMPLETED' } }],
    ['abandoned', { turnCompleted: { reason: 'ABANDONED' } }],
    ['close', { textChunk: 'Partial' }],
  ] as const)('cancels, and the stream ends: %s', async (afterCancel, last) => {
    const { google, chat, post } = await start({ script: hang, afterCancel });
    const events = chat(hi);
    await once(google, 'text');
    expect(await post(`${SESSION}:cancelAssistantTurn`, { turnId: '7' })).toEqual({});
    expect(await post(`${SESSION}:cancelAssistantTurn`)).toEqual({ cancelled: true });
    expect((await events).at(-1)).toMatchObject(last);
    expect(google.turns[0]).toMatchObject({ outcome: 'CANCELLED', text: 'Partial' });
  });

  it('refuses a second message or lets it pre-empt, and counts both', async () => {
    const { google, open } = await start({ script: hang });
    await open(hi);
    expect((await open(hi)).status).toBe(409);
    google.behaviour.overlap = 'preempt';
    await open(hi);
    expect(google.turns.map((turn) => turn.outcome)).toEqual(['PREEMPTED', undefined]);
    expect(google.overlaps).toBe(2);
  });
});

describe('cards', () => {
  const answer = { confirmationResponse: { confirmationId: 'step-idx-12', confirmed: false } };
  const script: Script = (turn) => turn.message === 'hi' && turn.card();

  it('counts an answer once, and stays stored as pending', async () => {
    const { google, chat, open, get } = await start({ script });
    await chat(hi);
    await chat(answer);
    expect(google.turns[1]?.request.answer).toMatchObject({ confirmed: false, card: { tool: 'update_app' } });
    expect((await get(SESSION)).messages[1].chunks[0].typedPayload.value.status).toBe('PENDING');
    expect((await open(answer)).status).toBe(400);
    google.behaviour.unknownCard = 'status';
    expect((await chat(answer))[0].status.code).toBe(9);
  });

  it('is consumed by a plain message, and not raised for a client without cards', async () => {
    const { google, chat, open } = await start({ script });
    await chat(hi);
    await chat({ message: 'yes' });
    expect(google.turns[1]?.request.consumedCards).toHaveLength(1);
    expect((await open(answer)).status).toBe(400);
    expect((await chat({ ...hi, clientCapabilities: [] })).some((event) => event.confirmationRequest)).toBe(false);
  });
});

describe('runAssistant', () => {
  it('answers a quick turn at once', async () => {
    const { run } = await start({ inlineMs: 20_000 });
    const output = { message: { chunks: [{ text: 'You said: hi' }] } };
    expect(await run('NEW_MESSAGE', 'hi')).toMatchObject({ state: 'IDLE', output });
  });

  it.each([
    ['cumulative', 'ab'],
    ['incremental', 'b'],
  ] as const)('takes a long turn through review, with %s output', async (pollOutput, text) => {
    const { google, run } = await start({
      pollOutput,
      inlineMs: 1,
      async script(turn) {
        turn.text('a');
        await turn.wait(google.lastJob.ended);
        turn.text('b');
        turn.payload({ count: 0 });
      },
    });
    const job = google.addOperation('gate');
    expect((await run('NEW_MESSAGE', 'hi')).state).toBe('PROCESSING');
    expect((await run('POLL')).state).toBe('PROCESSING');
    job.finish();
    const output = { message: { chunks: [{ text }, { payload: { count: 0 } }] } };
    expect(await run('POLL')).toMatchObject({ state: 'PENDING_REVIEW', output });
    expect((await run('DISMISS')).state).toBe('IDLE');
  });
});
