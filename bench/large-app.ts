import type { App } from '../src/sandbox/google/app.js';

const AGENTS = 100;
const TOOLS = 200;

/** About `bytes` of words, which `seed` picks. */
export function filler(seed: number, bytes: number): string {
  let state = seed + 1;
  const word = (_: unknown, at: number): string =>
    `w${10_000 + ((state = (state * 48_271) % 2_147_483_647) % 90_000)}${at % 12 === 11 ? '\n' : ' '}`;
  return Array.from({ length: Math.ceil(bytes / 7) }, word).join('');
}

/** Fills an app up to Google's limits of 100 agents and 200 tools, which by default makes a snapshot of about 1.5 MB. */
export function largeApp(app: App, { agentBytes = 8_400, toolBytes = 3_300 } = {}): App {
  for (let index = app.list('agents').length; index < AGENTS; index++)
    app.change(`agents/agent-${index}`, { instruction: filler(index, agentBytes) }, 'builder@example.com');
  for (let index = app.list('tools').length; index < TOOLS; index++)
    app.change(
      `tools/tool-${index}`,
      { pythonFunction: { pythonCode: filler(AGENTS + index, toolBytes) } },
      'builder@example.com',
    );
  return app;
}
