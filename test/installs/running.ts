import { spawn } from 'node:child_process';
import { on, once } from 'node:events';
import { createInterface } from 'node:readline';
import type { TestContext } from 'vitest';
import { WebSocket } from 'ws';
import { userEnv } from './checkout.js';

/** Runs until the test ends. It gets a process group, because npm does not pass every signal on. */
export function launch({ onTestFinished }: TestContext, [program, ...args]: string[], cwd: string, env = {}) {
  const child = spawn(program, args, {
    cwd,
    env: { ...userEnv, PORT: '0', ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
    detached: true,
  });
  const closed = once(child, 'close');
  onTestFinished(async () => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid!);
    child.stdout.resume();
    await closed;
  });
  return child;
}

async function addressFrom(output: NodeJS.ReadableStream) {
  for await (const line of createInterface(output)) {
    const url = /^The demo is at (\S+)/.exec(line)?.[1];
    if (url) return url;
  }
  throw new Error('The demo ended before it printed its address.');
}

/** Does what a visitor's browser would: loads the page, asks a question, and watches the thread for Arc's answer. */
export async function expectDemo(context: TestContext, command: string[], cwd: string) {
  const { expect } = context;
  const url = await addressFrom(launch(context, command, cwd).stdout);
  expect(await (await fetch(url)).text()).toContain('main.js');
  for (const asset of ['main.js', 'main.css', 'icon.svg']) {
    const response = await fetch(url + asset);
    expect([asset, response.status, (await response.text()).length > 0]).toEqual([asset, 200, true]);
  }

  const act = { type: 'say', user: 'UEDITOR', channel: 'CGENERAL', text: '@Arc Explain this app', files: [] };
  const { asked } = await (await fetch(`${url}act`, { method: 'POST', body: JSON.stringify(act) })).json();
  expect(asked).toBeDefined();
  const tab = new WebSocket(`${url}state?${new URLSearchParams({ user: act.user, ...asked }).toString()}`);
  try {
    for await (const [state] of on(tab, 'message', { signal: AbortSignal.timeout(60_000) }))
      if (JSON.stringify(JSON.parse(state).thread).includes("answers a bank's card line")) return;
  } finally {
    tab.terminate();
  }
}
