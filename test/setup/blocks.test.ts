import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CUSTOM_ROLES } from '../../src/google/roles.js';
import { ownBucket } from '../../src/google/storage.js';
import { world } from '../world.js';
import { blocksOf, shell } from './shell.js';

const DEV = 'projects/acme-dev/locations/us/apps/shop';
const PROD = 'projects/acme-prod/locations/eu/apps/shop';
const ACCOUNT = 'arc-slack@acme-dev.iam.gserviceaccount.com';
const SETTINGS =
  '--uniform-bucket-level-access --public-access-prevention --lifecycle={"rule":[{"action":{"type":"Delete"},"condition":{"age":63}}]}';

const blockWith = (page: string, text: string) => blocksOf(page).find((block) => block.includes(text))!;
const setUp = (dev = DEV, prod = PROD) =>
  blockWith('docs/setup.md', 'service-accounts create').replace('DEV_APP', dev).replace('PROD_APP', prod);
const having = (calls: string[], text: string) => calls.filter((call) => call.includes(text));

test.each(['README.md', 'docs/setup.md', 'docs/deploy.md', 'docs/sign-in.md'])('the blocks of %s parse', (page) => {
  const { paste } = shell();
  // The shell that is pasted into does not parse the script that it hands to the inner one.
  const scripts = blocksOf(page).flatMap((block) => [block, ...(/<<'END'\n(.*)\nEND/s.exec(block)?.slice(1) ?? [])]);
  expect(scripts).not.toEqual([]);
  for (const script of scripts) expect(paste(script, {}, ['-n'])).toMatchObject({ status: 0, stderr: '' });
});

test("Google's block grants each project's roles, with just the listed permissions", () => {
  const { paste, folder } = shell();
  const { status, calls } = paste(setUp(DEV, `https://ces.cloud.google.com/${PROD}/agents?tab=1&x=2`));
  expect(status).toBe(0);
  const roles = having(calls, 'roles create').map((call) => {
    const [, role, project, permissions] = /create (\w+) --project=(\S+) .*--permissions=(\S+)$/.exec(call)!;
    return [project, role, permissions!.split(',').toSorted()];
  });
  expect(roles).toEqual(
    ['acme-dev', 'acme-prod'].flatMap((project) =>
      Object.entries(CUSTOM_ROLES).map(([role, permissions]) => [project, role, permissions.toSorted()]),
    ),
  );
  expect(having(calls, 'add-iam-policy-binding')).toEqual(
    [DEV, PROD].flatMap((app) => {
      const project = app.split('/')[1];
      const to = `--member=serviceAccount:${ACCOUNT} --condition=None --role=projects/${project}/roles`;
      return [
        `projects add-iam-policy-binding ${project} ${to}/arcSlack`,
        `storage buckets add-iam-policy-binding gs://${ownBucket(app)!.name} ${to}/arcSlackFiles`,
      ];
    }),
  );
  expect(having(calls, 'buckets create')).toEqual(
    [DEV, PROD].flatMap((app) => shell().paste(ownBucket(app)!.create).calls),
  );
  expect(having(calls, 'services enable ces.googleapis.com')).toHaveLength(2);
  expect(existsSync(join(folder, 'google-credentials.json'))).toBe(true);
});

test('pasted again, it makes nothing, takes no permission away and leaves the bucket as it is', () => {
  const { paste } = shell();
  paste(setUp());
  const { status, calls } = paste(setUp());
  expect([status, having(calls, ' create '), having(calls, 'buckets update')]).toEqual([0, [], []]);
  expect(having(calls, 'roles update').map((call) => /--[\w-]*permissions/.exec(call)![0])).toEqual(
    Array(4).fill('--add-permissions'),
  );
});

test('two apps may share a project, and a new account may be slow to appear', () => {
  const { status, calls } = shell().paste(setUp(DEV, `${DEV}-live`), { FAIL_ONCE: 'add-iam-policy-binding' });
  expect([status, having(calls, ' create ').length]).toEqual([0, 5]);
});

test.each(['roles create', 'add-iam-policy-binding'])('it stops when %s fails, and the terminal lives on', (FAIL) => {
  const { stderr, calls } = shell().paste(`${setUp()}echo "ended with $?" >&2`, { FAIL });
  expect([stderr, calls.at(-1)]).toEqual(['ended with 1\n', expect.stringContaining(FAIL)]);
});

test.each(['PROD_APP', 'projects/123456/locations/us/apps/a', 'projects/example.com:a/locations/us/apps/a'])(
  'it refuses %s before it makes anything',
  (app) => {
    expect(shell().paste(setUp(DEV, app))).toEqual({ status: 1, stderr: expect.stringContaining(app), calls: [] });
  },
);

test("the command that the bot posts makes a bucket with Google's settings", async () => {
  const w = await world({ env: { ARC_APP: PROD } });
  w.google.storage.buckets.delete(w.google.addApp(PROD, 'Shop').bucket);
  const thread = w.slack.say({ text: '@Arc look', files: [{ name: 'a.txt', content: 'x' }] });
  const { text } = await w.shown(thread, 'buckets create');
  expect(shell().paste(/^rule=.*/m.exec(text)![0])).toMatchObject({
    status: 0,
    calls: [
      `storage buckets create gs://acme-prod-agent-assist-artifacts-eu --project=acme-prod --location=eu ${SETTINGS}`,
    ],
  });
});

test('an existing bucket gets the same settings', () => {
  const { calls } = shell().paste(blockWith('docs/setup.md', 'buckets update'));
  expect(calls).toEqual([`storage buckets update gs://BUCKET ${SETTINGS}`]);
});

function cloudRun(rules = 'apps: {}') {
  const { paste, folder } = shell();
  const lines = [
    '\uFEFFSLACK_BOT_TOKEN="xoxb-1"',
    'SLACK_APP_TOKEN=xapp-1 # socket',
    'ARC_APP=',
    'ARC_CHANNELS=C1, dm',
    '# ARC_USERS=*',
    'GOOGLE_APPLICATION_CREDENTIALS=google-credentials.json',
    '',
  ];
  writeFileSync(join(folder, '.env'), lines.join('\r\n'));
  writeFileSync(join(folder, 'arc.yml'), rules);
  const block = blockWith('docs/deploy.md', 'run deploy').replace('PROJECT REGION', 'acme-dev us-central1');
  return () => paste(block);
}

test('Cloud Run may read each secret that it is given, arc.yml among them, also at a second deploy', () => {
  const deploy = cloudRun();
  for (const { status, calls } of [deploy(), deploy()]) {
    expect(status).toBe(0);
    const last = calls.at(-1)!;
    expect(last).toContain(`--service-account=${ACCOUNT}`);
    expect(last).toContain('ARC_CONFIG=/config/arc.yml,REDIS_URL=redis://10.0.0.3:6379');
    const given = [...last.matchAll(/([\w/.]+)=([\w-]+):latest/g)].map(([, target, secret]) => {
      expect(having(calls, `secrets add-iam-policy-binding ${secret} `)).toEqual([
        expect.stringContaining(`--member=serviceAccount:${ACCOUNT} --role=roles/secretmanager.secretAccessor`),
      ]);
      return [target, having(calls, `secrets versions add ${secret} `)[0]!.split('--data=')[1]];
    });
    expect(Object.fromEntries(given)).toEqual({
      SLACK_BOT_TOKEN: 'xoxb-1',
      SLACK_APP_TOKEN: 'xapp-1',
      ARC_CHANNELS: 'C1, dm',
      '/config/arc.yml': 'apps: {}',
    });
  }
});

test('without its rules, nothing is stored or deployed', () => {
  expect(cloudRun('')()).toEqual({ status: 1, stderr: expect.stringContaining('arc.yml'), calls: [] });
});
