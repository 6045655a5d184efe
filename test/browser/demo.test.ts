import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { chromium, type Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';

let browser: Browser;

beforeAll(async () => {
  const executablePath = process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  browser = await chromium.launch({ executablePath });
});
afterAll(() => browser.close());

/** The built command, with a visitor on its page. */
async function visit() {
  const demo = spawn(process.execPath, ['dist/cli.js', 'demo'], {
    env: { ...process.env, PORT: '0' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const url = /http:\S+/.exec(String(await once(demo.stdout, 'data')))![0];
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
  page.setDefaultTimeout(20_000);
  const faults: unknown[] = [];
  page.on('pageerror', (error) => faults.push(error));
  page.on(
    'request',
    (request) => /^(blob|data):/.test(request.url()) || request.url().startsWith(url) || faults.push(request.url()),
  );
  onTestFinished(async () => {
    await page.close();
    demo.kill();
    expect([faults, await once(demo, 'exit')]).toEqual([[], [0, null]]);
  });
  await page.goto(url);
  const button = (name: string) => page.getByRole('button', { name, exact: true }).last();
  return {
    page,
    button,
    press: (name: string) => button(name).click(),
    sees: (text: string | RegExp) =>
      expect.poll(() => page.locator('body').innerText(), { timeout: 20_000 }).toMatch(text),
    /** With PICTURES_DIR=docs/pictures this renews the pictures in the docs. */
    picture: async (name: string) => {
      if (!process.env.PICTURES_DIR) return;
      await page.mouse.move(0, 0);
      await page.waitForTimeout(500);
      await page.screenshot({ path: join(process.env.PICTURES_DIR, `${name}.png`) });
    },
  };
}

test('a visitor types, reads a table, presses a suggestion and opens a file', async () => {
  const { page, press, sees, picture } = await visit();
  await sees(/scripted/);
  await page.getByRole('textbox', { name: 'Message #general' }).fill('@Arc explain this app');
  await page.keyboard.press('Enter');
  await sees('Worked for');
  expect(await page.getByRole('table').count()).toBe(1);
  await picture('answer');
  await press('Change the greeting to something warmer');
  await sees('Editor chose:');
  await press('Write a design document');
  await page.getByRole('button', { name: /^Open .*\.md$/ }).click();
  await expect.poll(() => page.getByRole('dialog').innerText()).toMatch(/travel/i);
});

test.each(['general', 'Arc'])('an answer in %s grows, and Stop keeps it', async (place) => {
  const { page, press, sees } = await visit();
  if (place === 'Arc') await press('Arc');
  await press('A long answer to stop');
  await sees(/front desk/i);
  const { length } = await page.locator('body').innerText();
  await expect.poll(async () => (await page.locator('body').innerText()).length).toBeGreaterThan(length + 200);
  await press('Stop');
  await sees(/front desk.*Stopped by Editor/is);
});

test('request, approval, receipt and Undo, as a guest, a member and an editor', async () => {
  const { press, sees, button, picture } = await visit();
  await press('Guest');
  await press('Change the greeting');
  await sees('not open to guests');
  await press('Member');
  await press('Change the greeting');
  await press('Approve');
  await sees('Only editors may do this');
  await picture('card');
  await press('Editor');
  await press('Approve');
  await sees(/Changed during this turn.*Asked by Member · approved by Editor/s);
  await press('Undo');
  await button('Restore').waitFor();
  await picture('undo');
  await press('Restore');
  await sees('Restored by Editor');
});

test('an evaluation shows its progress and its result', async () => {
  const { press, sees, picture } = await visit();
  await press('Run the evaluations');
  await sees(/[1-4] of 5/);
  await sees('Newly failing');
  await picture('evaluation');
  await sees(/Newly failing.*Worked for/s);
});

test('questions are answered in a form, and App Home lists the thread', async () => {
  const { page, press, sees } = await visit();
  await press('Several questions');
  await press('Answer…');
  await page.getByRole('radio').first().check();
  await page.getByRole('dialog').getByRole('button', { name: 'Send' }).click();
  await sees('Answered by Editor');
  await press('App Home');
  await sees(/Your recent threads.*Card Support/s);
});

test('a session from the console is resumed, with its document', async () => {
  const { page, sees } = await visit();
  for (const [command, answer] of [
    ['/arc sessions', '/arc resume from-the-console'],
    ['/arc resume from-the-console', /Recap.*travel_notices\.md/s],
  ] as const) {
    await page.getByRole('textbox', { name: 'Message #general' }).fill(command);
    await page.keyboard.press('Enter');
    await sees(answer);
  }
});
