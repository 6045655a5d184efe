import { expect, test } from 'vitest';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { createDemoScript } from '../../src/sandbox/google/scenes.js';
import { seedDeployments } from '../../src/sandbox/google/scenes/changing.js';
import { COLLEAGUE, editInConsole } from '../../src/sandbox/google/scenes/colleague.js';
import { seedRuns } from '../../src/sandbox/google/scenes/evaluating.js';
import { arcYml } from '../arc-yml.js';
import { approving } from '../bot/approving.js';

/** The demo's production app: a member has the greeting changed, evaluated and released, and Lead approves twice. */
async function shipGreeting(how: 'pressing' | 'typing') {
  const people = { editors: ['UEDITOR', 'ULEAD'], users: ['UMEMBER'] };
  const prod = { app: DEFAULT_APP, production: true, approvals: 'CAPPROVALS', previews: ['web-preview'], ...people };
  const env = { ARC_CONFIG: arcYml({ apps: { prod }, accounts: { UOTHER: COLLEAGUE } }) };
  const w = await approving({}, { env, stopped: true, google: { script: createDemoScript(0) } });
  const { google, slack } = w;
  seedDeployments(google, google.app);
  editInConsole(google, google.app);
  seedRuns(google, google.app);
  await w.start();

  const thread = w.ask('Change the greeting to something warmer', 'UMEMBER');
  const typed = [thread];
  const next = async (words: string, label: string) =>
    how === 'typing'
      ? typed.push(slack.say({ text: `@Arc ${words}`, user: 'UMEMBER', thread }))
      : slack.click(await w.offering(thread, label), label, 'UMEMBER');
  await slack.click(await w.copy(), 'Approve', 'ULEAD');
  await w.offering(thread, 'Undo');
  await next('Run the evaluations', 'Run the evaluations');
  await w.finished(thread, 4);
  await next('release phone line', 'Release…');
  if (how === 'pressing') await slack.click(await w.told('UMEMBER', 'Which deployment'), 'Phone line', 'UMEMBER');
  await w.offering(thread, 'Withdraw');
  await slack.click(await w.copy(), 'Approve', 'ULEAD');
  await expect.poll(() => w.labels(thread)).toEqual(['Try it', 'Undo', 'All results (CSV)', 'Roll back']);
  await expect.poll(() => w.text(thread)).not.toContain('asks to release');

  // All that the member has before their eyes: their own messages, private ones, Arc's words and diffs too.
  const seen = [...typed.map((each) => slack.message(each)!), ...slack.replies(thread), ...slack.ephemerals('UMEMBER')];
  const words = seen.flatMap(({ text }) => text.split(/\s+/).filter(Boolean));
  return { ...w, thread, messages: seen.length, words: words.length };
}

test('a greeting is changed, evaluated and released in seven messages and 250 words', async () => {
  const { messages, words, text, thread, slack, posts, logs } = await shipGreeting('pressing');
  // On a healthy day nothing is unknown.
  expect(logs.filter(({ from }) => from === 'google')).toEqual([]);
  expect(messages).toBe(7);
  expect(words).toBeLessThanOrEqual(250);
  for (const fact of [
    '+ Greet the caller with: "Thanks for calling',
    'Evaluation run finished: 5 of 5 passed.',
    'Member released 2 changes to “Phone line” of prod production',
    'in place of “Release 1”',
    '⚠️ by Colleague, outside Slack',
    'Approved by Lead, and put live',
  ])
    expect(text(thread)).toContain(fact);
  expect(posts().at(-1)).toContain('+ Say that a case takes up to ten working days.');
  expect(slack.replies(thread).flatMap(({ blocks }) => blocks.map(({ type }) => type))).not.toContain(
    'data_visualization',
  );
  // For the card's approval, the result and the release.
  expect(slack.pings.filter(({ target }) => target === 'UMEMBER')).toHaveLength(3);
});

test('whoever types the two later steps adds those two messages, and stays within 250 words', async () => {
  const { messages, words } = await shipGreeting('typing');
  expect(messages).toBe(9);
  expect(words).toBeLessThanOrEqual(250);
});
