import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { chromium, type Browser, type BrowserContextOptions, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { serveDemo } from '../../src/sandbox/demo/server.js';
import { demoPrompts } from '../../src/sandbox/google/scenes/prompts.js';
import { SlackSandbox, type MessageRef } from '../../src/sandbox/slack/index.js';

const WAIT_MS = 20_000;
const PROMPTS = demoPrompts('stream').map(({ label }) => label);

let browser: Browser;

beforeAll(async () => {
  const executablePath = process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  browser = await chromium.launch({ executablePath });
});
afterAll(() => browser.close());

/** A visitor at an address. The test fails if the page throws, or asks for anything from elsewhere. */
export async function openPage(url: string, options: BrowserContextOptions = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 860 }, ...options });
  const page = await context.newPage();
  page.setDefaultTimeout(WAIT_MS);
  const faults: unknown[] = [];
  page.on('pageerror', (error) => faults.push(error));
  page.on('request', (request) => {
    if (!/^(blob|data):/.test(request.url()) && !request.url().startsWith(new URL(url).origin))
      faults.push(request.url());
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  await page.getByRole('main', { includeHidden: true }).waitFor({ state: 'attached' });

  const button = (name: string) => page.getByRole('button', { name, exact: true }).last();
  const box = (name = 'Message #general') => page.getByRole('textbox', { name, exact: true });
  const shown = () => expect.poll(() => page.locator('body').innerText(), { timeout: WAIT_MS });
  return {
    page,
    button,
    box,
    thread: page.getByRole('complementary', { name: 'Thread' }),
    /** Presses the last button of this name. For a prompt that is not in sight, it first opens the list of them all. */
    press: async (name: string) => {
      if (PROMPTS.includes(name)) {
        await button(name).or(button('More prompts')).first().waitFor();
        if ((await button(name).count()) === 0) await button('More prompts').click();
      }
      await button(name).click();
    },
    /** Types into a composer, by default that of #general, and sends. */
    say: async (text: string, where?: string) => {
      await box(where).fill(text);
      await box(where).press('Enter');
    },
    sees: (text: string | RegExp) => shown().toMatch(text),
    seesNo: (text: string | RegExp) => shown().not.toMatch(text),
    /** Waits until focus is on the element with this label or text. */
    focusIsOn: (name: string | RegExp) =>
      expect
        .poll(() => page.locator(':focus').evaluateAll(([it]) => it?.ariaLabel ?? it?.textContent ?? 'the page'))
        .toMatch(name),
    /** With PICTURES_DIR=docs/pictures this renews the pictures in the docs. */
    picture: async (name: string) => {
      if (!process.env.PICTURES_DIR) return;
      await page.mouse.move(0, 0);
      await page.waitForTimeout(500);
      await page.screenshot({ path: join(process.env.PICTURES_DIR, `${name}.png`) });
    },
    /** The same for a part of the thread, or of the channel if none is open: from the last message that holds `first` to the last that holds `last`. */
    closeUp: async (name: string, first: string, last = first, width?: number) => {
      if (!process.env.PICTURES_DIR) return;
      const size = page.viewportSize()!;
      await page.setViewportSize({ width: width ?? size.width, height: 1600 });
      await page.mouse.move(0, 0);
      await page.waitForTimeout(500);
      const boxOf = (hasText: string) =>
        page.locator('.pane').last().locator('.message', { hasText }).last().boundingBox();
      const [top, bottom] = [(await boxOf(first))!, (await boxOf(last))!];
      const clip = { ...top, y: top.y - 4, height: bottom.y + bottom.height - top.y + 8 };
      await page.screenshot({ path: join(process.env.PICTURES_DIR, `${name}.png`), clip });
      await page.setViewportSize(size);
    },
  };
}

/** The built `demo` command with these flags, and a visitor on its page. */
export async function visit(...flags: string[]) {
  const demo = spawn(process.execPath, ['dist/cli.js', 'demo', ...flags], {
    env: { ...process.env, PORT: '0' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exit = once(demo, 'exit');
  onTestFinished(async () => {
    demo.kill();
    expect(await exit).toEqual([0, null]);
  });
  const url = /http:\S+/.exec(String(await once(demo.stdout, 'data')))![0];
  return { url, ...(await openPage(url)) };
}

/** Opens the latest link in its new tab, and agrees as `email`. Resolves to what the bot's own page then says. */
export async function consent(page: Page, email: string) {
  const opening = page.context().waitForEvent('page');
  await page.getByRole('link', { name: 'Sign in with Google' }).last().click();
  const tab = await opening;
  await tab.getByLabel(email).check();
  const loaded: string[] = [];
  tab.on('request', (request) => loaded.push(new URL(request.url()).pathname));
  await tab.getByRole('button', { name: 'Continue' }).click();
  await tab.waitForURL(/google\/callback/);
  const text = await tab.getByRole('main').innerText();
  expect(loaded).toEqual(['/auth', '/google/callback']);
  await tab.close();
  return text;
}

/** The page on a bare Slack sandbox. It starts quickly, and the test plays the bot and the other people. */
export async function visitWithoutBot(options?: BrowserContextOptions) {
  const slack = await SlackSandbox.start({ rateLimits: false });
  const demo = await serveDemo({ slack, port: 0, prompts: demoPrompts('stream') });
  onTestFinished(async () => {
    await demo.close();
    await slack.close();
  });
  const call = async (method: string, args: object): Promise<MessageRef> => {
    const headers = { authorization: `Bearer ${slack.botToken}`, 'content-type': 'application/json' };
    const answer: any = await (
      await fetch(slack.apiUrl + method, { method: 'POST', headers, body: JSON.stringify(args) })
    ).json();
    expect(answer).toMatchObject({ ok: true });
    return answer;
  };
  return {
    url: demo.url,
    slack,
    /** Calls Slack's Web API as the bot. */
    call,
    reply: ({ channel, ts }: MessageRef, text: string, blocks?: object[]) =>
      call('chat.postMessage', { channel, thread_ts: ts, text, blocks }),
    /** Waits for a top-level message to arrive, and gives it. */
    posted: async (text: string, channel?: string) => {
      const find = () => slack.history(channel).find(({ fallback }) => fallback.includes(text));
      await expect.poll(find).toBeDefined();
      return find()!;
    },
    ...(await openPage(demo.url, options)),
  };
}

export function buttonBlocks(...labels: string[]): object[] {
  const elements = labels.map((text) => ({ type: 'button', action_id: text, text: { type: 'plain_text', text } }));
  return [{ type: 'actions', elements }];
}
