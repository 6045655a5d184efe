import { describe, expect, it } from 'vitest';
import { RELEASE_NOTE } from '../../src/features/approvals/spec.js';
import { seedDeployments } from '../../src/sandbox/google/scenes/changing.js';
import { prepareBadRelease } from '../../src/sandbox/google/scenes/colleague.js';
import { demoEvaluating, seedMistake } from '../../src/sandbox/google/scenes/evaluating.js';
import { createDemoScript } from '../../src/sandbox/google/scenes.js';
import { demoPrompts } from '../../src/sandbox/google/scenes/prompts.js';
import { SESSION, start, textIn } from './google-client.js';

const script = createDemoScript(0);
const isForArc = ({ text }: { text: string }): boolean => !text.startsWith('/');
const prompts = demoPrompts('stream').filter(isForArc);
const FALLBACK = 'scripted stand-in';

describe('the demo', () => {
  it('has a scene of its own for each prompt, behind any background, and suggests only those', async () => {
    const { chat, get } = await start({ script });
    const firstThoughts = new Set<string>();
    for (const { text, forwards } of prompts) {
      const quoted = forwards ? `Quoted from Colleague:\n> ${forwards}\n\n` : '';
      const events = await chat({ message: `Earlier, Sam wrote:\n> the quota ran out\n\n${quoted}${text}` });
      expect(textIn(events)).not.toContain(FALLBACK);
      firstThoughts.add(events[1].thoughtChunk);
      const suggestions: string[] = (await get(SESSION)).userResponseSuggestions?.suggestions ?? [];
      expect(prompts.map((prompt) => prompt.text)).toEqual(expect.arrayContaining(suggestions));
    }
    expect(firstThoughts.size).toBe(prompts.length);
    expect(textIn(await chat({ message: 'What time is it?' }))).toContain(FALLBACK);
  });

  it.each([
    [{ confirmed: true }, 'Thanks for calling'],
    [{ confirmed: false }, 'State your request'],
    [{ answerText: 'Keep it short' }, 'State your request'],
  ])('after %j, greets with "%s"', async (answer, greeting) => {
    const { chat } = await start({ script });
    const { confirmationId } = (await chat({ message: 'change the greeting' })).at(-2).confirmationRequest;
    await chat({ confirmationResponse: { confirmationId, ...answer } });
    expect(textIn(await chat({ message: 'explain' }))).toContain(greeting);
  });

  it.each([
    ['', /stays as it is\.$/],
    [RELEASE_NOTE, /write “@Arc release”/],
  ])('deploys nothing when its card is declined (%#)', async (message, answer) => {
    const { google, chat } = await start({ script });
    const { confirmationId } = (await chat({ message: 'release it' })).at(-2).confirmationRequest;
    expect(textIn(await chat({ message, confirmationResponse: { confirmationId, confirmed: false } }))).toMatch(answer);
    expect(google.app.list('deployments')).toEqual([]);
  });

  it('has a bad release that fails an evaluation, and that leaves the draft and the phone line well', async () => {
    const { google } = await start({ script });
    const { app } = google;
    seedDeployments(google, app);
    prepareBadRelease(google, app)();
    const served = (id: string) => String(app.get(`deployments/${id}`)?.appVersion);
    const failing = (version?: string) => Object.keys(demoEvaluating({ app, version, evaluations: [] }).outcomes!);
    expect(failing(served('web-chat'))).toContain('order-replacement');
    // The tour's own evaluation fails until its fix.
    expect([failing(served('phone-line')), failing()]).toEqual([['card-kept'], ['card-kept']]);
  });

  it('acts on answers to its questions', async () => {
    const { chat } = await start({ script });
    expect(textIn(await chat({ message: '> How should the agents sound?\nMake it sound brisk' }))).toContain('brisk');
    const message = '> What should the new agent handle?\nPIN resets\n\n> Where will callers reach it?\n(skipped)';
    expect(textIn(await chat({ message }))).toMatch(/PIN resets[^]*Phone \(my default\)/);
  });

  it('reports a run after its result, or within the turn for a client that does not poll', async () => {
    const { google, chat } = await start({ script });
    await chat({ message: 'run the evaluations' });
    await google.lastJob.ended;
    const operationCompletedEvent = { operationName: google.lastJob.name, status: 'SUCCEEDED' };
    expect(textIn(await chat({ operationCompletedEvent }))).toContain('Every evaluation in this run passed');
    seedMistake(google);
    const answer = textIn(await chat({ message: 'run the evaluations', clientCapabilities: [] }));
    expect(answer).toContain('**Order a replacement**');
  });

  it.each([
    ['17_notes.txt', 'notes.txt'],
    ['17_0a1b2c3d_notes.txt', 'notes.txt'],
    ['17_0a1b2c3d_agent.yaml.txt', 'agent.yaml'],
    ['17_0a1b2c3d_20260101_calls.csv', '20260101_calls.csv'],
  ])('acknowledges the upload %s as %s', async (object, name) => {
    const { google, chat } = await start({ script });
    const { uri } = google.storage.put(`gs://bucket/agent-assist-uploads/${object}`, 'abc', 'text/plain');
    expect(textIn(await chat({ message: 'See this', attachedGcsUris: [uri] }))).toContain(`\`${name}\``);
  });

  it('runs out of quota on every first try in a session, and not on the retry', async () => {
    const { chat } = await start({ script });
    const codes = [];
    for (const session of [SESSION, `${SESSION}-other`, SESSION, SESSION]) {
      const events = await chat({ message: 'Show me a quota failure' }, session);
      codes.push(events.find((event) => event.status)?.status.code);
    }
    expect(codes).toEqual([8, 8, undefined, 8]);
  });

  it('answers about a forwarded message, unless the words with it ask for something else', async () => {
    const { chat } = await start({ script });
    const quoted = 'Quoted from @Member:\n> A dispute went\n> unanswered\n\n';
    expect(textIn(await chat({ message: `${quoted}Explain this` }))).toMatch(
      /from Member:\n\n> A dispute went\n> unanswered\n.*\*\*Disputes\*\*/s,
    );
    expect(textIn(await chat({ message: `${quoted}Run the evaluations` }))).toContain('I have started');
  });

  it('goes on from the answers to a multi-choice card', async () => {
    const { chat } = await start({ script });
    const card = (await chat({ message: 'a handover rule' })).at(-2).confirmationRequest;
    const answerText = `> ${card.questions[0].question}\nThe fraud desk`;
    const events = await chat({ confirmationResponse: { confirmationId: card.confirmationId, answerText } });
    expect(textIn(events)).toMatch(/The fraud desk.*Offer a call back \(my default\)/s);
  });

  it.each([
    ['SUCCEEDED', 'The audit is done'],
    ['FAILED', 'did not finish'],
  ])('reports a detached job that has %s', async (status, words) => {
    const { google, chat } = await start({ script });
    await chat({ message: 'audit the instructions' });
    await google.lastJob.ended;
    const operationCompletedEvent = { operationName: google.lastJob.name, operationType: 'detached_assistant', status };
    expect(textIn(await chat({ operationCompletedEvent }))).toContain(words);
  });

  it('offers, lists and suggests over runAssistant only what needs no card or question', async () => {
    const { google, run } = await start({ script });
    google.behaviour.inlineMs = 10_000;
    const offered = demoPrompts('poll').map(({ text }) => text);
    const withheld = prompts.map(({ text }) => text).filter((text) => !offered.includes(text));
    expect(withheld).toContain('Change the greeting to something warmer');
    for (const text of [...offered.filter((it) => !it.includes('quota')), 'What time is it?']) {
      const output = JSON.stringify((await run('NEW_MESSAGE', text)).output);
      expect(output).toContain('"text"');
      for (const unwanted of [...withheld, 'Denied', 'need a stream']) expect(output).not.toContain(unwanted);
    }
  });
});
