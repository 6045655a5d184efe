import { expect, onTestFinished, test } from 'vitest';
import { serveDemo } from '../../src/sandbox/demo/server.js';
import { SlackSandbox } from '../../src/sandbox/slack/index.js';
import { openPage, visitWithoutBot } from './visit.js';

test('eight tabs of one browser each send, and each shows what all have sent', async () => {
  const { page, url } = await visitWithoutBot();
  const tabs = [page];
  while (tabs.length < 8) {
    const tab = await page.context().newPage();
    await tab.goto(url);
    tabs.push(tab);
  }
  for (const [index, tab] of tabs.entries()) {
    await tab.getByRole('textbox').fill(`From tab ${index}`);
    await tab.keyboard.press('Enter');
  }
  for (const tab of tabs) await expect.poll(() => tab.getByRole('article').count()).toBe(8);
});

test('a tab says that the demo has stopped, and goes on with its draft when it is back', async () => {
  const slack = await SlackSandbox.start();
  let demo = await serveDemo({ slack, port: 0, prompts: [] });
  onTestFinished(async () => {
    await demo.close();
    await slack.close();
  });
  const { box, sees, seesNo } = await openPage(demo.url);
  await box().fill('a draft');
  await demo.close();
  await sees('The demo has stopped');
  slack.say({ text: 'Said meanwhile' });
  demo = await serveDemo({ slack, port: Number(new URL(demo.url).port), prompts: [] });
  await sees('Said meanwhile');
  await seesNo('The demo has stopped');
  expect(await box().inputValue()).toBe('a draft');
});
