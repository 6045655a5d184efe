import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { EVENTS, listen } from '../../src/slack/events/listeners.js';
import { buildManifest } from '../../src/slack/manifest.js';
import { METHODS } from '../../src/slack/budget.js';

const KINDS = ['channels', 'groups', 'im', 'mpim'];

/** What Slack demands for each method that has a budget, and so for each that the bot calls. */
const SCOPES: [RegExp, string[]][] = [
  [/^auth\.|^views\./, []],
  [/^chat\.|^agents\.|threads\.setStatus/, ['chat:write']],
  [/setSuggestedPrompts/, ['assistant:write']],
  [/conversations\.(history|replies)/, KINDS.map((kind) => `${kind}:history`)],
  [/conversations\.(info|members)/, KINDS.map((kind) => `${kind}:read`)],
  [/UploadExternal|UploadURL/, ['files:write']],
  [/files\.info/, ['files:read']],
  [/^reactions\./, ['reactions:write']],
  [/^usergroups\./, ['usergroups:read']],
  [/^users\./, ['users:read']],
];

function listeners() {
  const heard: Record<string, unknown[]> = { event: [], command: [], shortcut: [], action: [], view: [] };
  listen(
    Object.fromEntries(
      Object.entries(heard).map(([kind, names]) => [kind, (name: unknown) => names.push(name)]),
    ) as never,
    {} as never,
  );
  return heard;
}

test('the manifest subscribes to exactly what the bot listens to', () => {
  const { settings, features } = buildManifest() as any;
  const { command, shortcut } = listeners();
  const events = Object.keys(EVENTS).flatMap((name) =>
    name === 'message' ? KINDS.map((kind) => `message.${kind}`) : name,
  );
  const personal = buildManifest({ personal: true }).settings.event_subscriptions.bot_events;
  expect(personal).toEqual([...settings.event_subscriptions.bot_events, 'user_change']);
  expect(new Set(personal)).toEqual(new Set(events));
  expect(features.slash_commands.map((each: any) => each.command)).toEqual(command);
  expect(features.shortcuts.map((each: any) => each.callback_id)).toEqual(shortcut);
});

test('it asks for just the scopes that the code uses, and the security page explains each', () => {
  const used = METHODS.flatMap(
    (method) => SCOPES.find(([pattern]) => pattern.test(method))?.[1] ?? `unknown: ${method}`,
  );
  const scopes = buildManifest().oauth_config.scopes.bot;
  expect(new Set(scopes)).toEqual(new Set([...used, 'app_mentions:read', 'commands']));
  const page = readFileSync('docs/security.md', 'utf8');
  expect(scopes.filter((scope) => !page.includes(`\`${scope}\``))).toEqual([]);
});

test.each(['bot.example.com', 'https://bot.example.com/', ' https://bot.example.com/slack/events '])(
  'the HTTP variant for %j',
  (url) => {
    const request_url = 'https://bot.example.com/slack/events';
    expect(buildManifest({ url })).toMatchObject({
      features: { slash_commands: [{ url: request_url }] },
      settings: { socket_mode_enabled: false, interactivity: { request_url }, event_subscriptions: { request_url } },
    });
  },
);

test('the variant without agent features names none', () => {
  expect(JSON.stringify(buildManifest({ agent: false }))).not.toMatch(/agent_|assistant:/);
  expect(() => buildManifest({ url: 'http://bot.example.com' })).toThrow('https://');
});
