import { describe, expect, it } from 'vitest';
import { createDemoScript, demoPrompts } from '../../src/sandbox/google/scenes.js';
import { SESSION, start, textIn } from './google-client.js';

const script = createDemoScript(0);
const FALLBACK = 'scripted stand-in';

describe('the demo', () => {
  it('has a scene of its own for each prompt, behind any background, and suggests only those', async () => {
    const { chat, get } = await start({ script });
    const firstThoughts = new Set<string>();
    for (const { text } of demoPrompts) {
      const events = await chat({ message: `Earlier, Sam wrote:\n> the quota ran out\n\n${text}` });
      expect(textIn(events)).not.toContain(FALLBACK);
      firstThoughts.add(events[1].thoughtChunk);
      const suggestions: string[] = (await get(SESSION)).userResponseSuggestions?.suggestions ?? [];
      expect(demoPrompts.map((prompt) => prompt.text)).toEqual(expect.arrayContaining(suggestions));
    }
    expect(firstThoughts.size).toBe(demoPrompts.length);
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
    expect(textIn(await chat({ operationCompletedEvent }))).toContain('4 of 5');
    expect(textIn(await chat({ message: 'run the evaluations', clientCapabilities: [] }))).toContain('4 of 5');
  });

  it('acknowledges attachments', async () => {
    const { google, chat } = await start({ script });
    const { uri } = google.storage.put('gs://bucket/agent-assist-uploads/17_notes.txt', 'abc', 'text/plain');
    expect(textIn(await chat({ message: 'See this', attachedGcsUris: [uri] }))).toContain('`notes.txt`');
  });
});
