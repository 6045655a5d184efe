import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { expect, test, vi } from 'vitest';
import { addManifest } from '../../src/app/commands/manifest.js';
import { findAppFile, loadEnvFile, parseConfig } from '../../src/app/config.js';
import { buildManifest, creationLink } from '../../src/slack/manifest.js';
import { blocksOf, shell } from './shell.js';

test.each(['README.md', 'docs/setup.md'])('the link in %s is that of `manifest --link`', (page) => {
  expect(/^\[create-app\]: (.*)$/m.exec(readFileSync(page, 'utf8'))?.[1]).toBe(creationLink(buildManifest()));
});

test.each([
  [[], {}],
  [
    ['--url', 'bot.example.com/a&b', '--no-agent', '--personal'],
    { url: 'bot.example.com/a&b', agent: false, personal: true },
  ],
])('manifest --link %j carries the whole manifest', async (flags, options) => {
  const program = new Command();
  addManifest(program);
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  await program.parseAsync(['manifest', '--link', ...flags], { from: 'user' });
  const printed = write.mock.calls.join('');
  write.mockRestore();
  expect(printed).toMatch(/^https:\/\/api\.slack\.com\/apps\?new_app=1&manifest_json=[^\s&#]+\n$/);
  expect(JSON.parse(new URL(printed).searchParams.get('manifest_json')!)).toEqual(buildManifest(options));
});

test("the setup page's two files give a dev and a production app, each with a channel of its own", () => {
  const { folder } = shell();
  const env = blocksOf('docs/setup.md').find((block) => block.includes('SLACK_BOT_TOKEN'))!;
  const rules = /```yaml\n(.*?)```/s.exec(readFileSync('docs/setup.md', 'utf8'))![1]!;
  writeFileSync(join(folder, '.env'), env.replaceAll('…', '1'));
  writeFileSync(
    join(folder, 'arc.yml'),
    rules.replace(/(DEV|PROD)_APP/g, 'https://ces.cloud.google.com/projects/acme/locations/us/apps/$1'),
  );
  const environment = {};
  loadEnvFile(join(folder, '.env'), environment);
  findAppFile(folder, environment);
  const two = [expect.any(String), expect.any(String)];
  expect(parseConfig(environment).apps).toMatchObject([
    { shortName: 'dev', production: false, editors: two, home: [expect.any(String)] },
    { shortName: 'prod', production: true, editors: two, home: [expect.any(String)], approvals: expect.any(String) },
  ]);
});
