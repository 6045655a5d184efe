import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { connectGoogle } from '../../src/google/connect.js';
import { readDraft } from '../../src/google/draft.js';
import { CUSTOM_ROLES, grantFor } from '../../src/google/roles.js';
import { Network } from '../../src/process/network.js';
import { TIMING } from '../../src/process/timing.js';
import { DEFAULT_APP as app, GoogleSandbox } from '../../src/sandbox/google/index.js';
import { OPERATOR } from '../../src/studio/gate/gate.js';
import { FOR_PEOPLE, permissionsAskedOf, UNGRANTABLE } from './permissions.js';

const { write, housekeeping } = OPERATOR;
const signal = new AbortController().signal;
const session = `${app}/assistantSessions/none`;
const run = `${app}/evaluationRuns/none`;
const labels = { displayName: 'Name', description: '' };
const file = { name: 'a.txt', contentType: 'text/plain', bytes: Readable.from([Buffer.from('a')]) };

/** The arguments of each call to make, for every method of every client. A method that calls nobody has none. */
const CALLS: Record<string, Record<string, unknown[][]>> = {
  Arc: {
    send: [[session, { message: 'Hello' }, write, signal]],
    attach: [[session, 0, signal]],
    cancel: [[session, housekeeping]],
    create: [[app, 'new', housekeeping]],
    outline: [[session]],
    get: [[session]],
    jobStatuses: [[session]],
    list: [[app]],
    delete: [[session, housekeeping]],
    run: [[session, { message: 'Hello' }, write, signal]],
    poll: [[session, signal]],
    dismiss: [[session, housekeeping, signal]],
    starterPrompts: [[app]],
  },
  Studio: {
    describe: [[app], [`${app}/evaluations/none`]],
    operation: [[app.replace(/apps\/.*/, 'operations/none')]],
    changelogPages: [[app, {}]],
    versions: [[app]],
    versionPages: [[app, {}]],
    versionSummary: [[app, 'none']],
    version: [[app, 'none']],
    saveVersion: [[app, labels, housekeeping]],
    relabelVersion: [[app, 'none', labels, housekeeping]],
    deleteVersion: [[app, 'none', undefined, housekeeping]],
    restore: [[app, 'none', write, signal]],
    deployments: [[app]],
    deployment: [[app, 'none']],
    moveDeployment: [[app, 'none', { versionId: 'none' }, write, signal]],
    splitDeployment: [[app, 'none', { shares: [] }, write, signal]],
  },
  AppLock: { read: [[app, signal]], set: [[app, { locked: false }, write, signal]] },
  Evaluations: {
    names: [[app]],
    plan: [[app]],
    start: [[app, 'none', { ids: [], tools: 'FAKE' }, write, signal]],
    results: [[app, { name: run }, new Set(['greeting'])]],
    listResults: [[app, run]],
  },
  Runs: {
    get: [[run]],
    tallied: [[run]],
    resultNames: [[run]],
    list: [[app, 1]],
    listTallied: [[app, 1]],
    recent: [[app]],
  },
  Conversations: {
    get: [[app, 'none']],
    pages: [[app, { from: 0 }]],
    areLogged: [[app]],
    say: [[app, { sessionId: 'test-chat', text: 'Hello' }, write, signal]],
  },
  Storage: {
    bucketsFor: [],
    upload: [[app, 'bucket', file, housekeeping, signal]],
    sizeBytes: [[app, 'gs://bucket/none', signal]],
    download: [[app, 'gs://bucket/none', signal]],
    held: [[app, 'bucket', []]],
  },
};

async function connect() {
  const sandbox = await GoogleSandbox.start();
  const network = new Network();
  onTestFinished(() => sandbox.close());
  onTestFinished(() => network.close());
  const settings = { GOOGLE_ACCESS_TOKEN: sandbox.token, ARC_API_URL: sandbox.url, ARC_STORAGE_URL: sandbox.url };
  const google = connectGoogle(settings, network, TIMING);
  const clients: any[] = [...Object.values(google), google.evaluations.runs].filter((each) => typeof each === 'object');
  return { sandbox, google, clients };
}

test('every method of the clients is in the list of calls', async () => {
  const { clients } = await connect();
  const found = clients.flatMap((client) =>
    Object.getOwnPropertyNames(Object.getPrototypeOf(client))
      .filter((name) => name !== 'constructor')
      .map((name) => `${client.constructor.name}.${name}`),
  );
  const listed = Object.entries(CALLS).flatMap(([name, methods]) =>
    Object.keys(methods).map((each) => `${name}.${each}`),
  );
  expect(found.toSorted()).toEqual(listed.toSorted());
});

// A call that is made some other way fails the tests that reach it: see test/world.ts.
test('the roles hold what those calls need, and nothing else', async () => {
  const { sandbox, google, clients } = await connect();
  const asked = permissionsAskedOf(sandbox);
  // Results are read singly only where they cannot be listed.
  sandbox.behaviour.listResults = false;
  google.evaluations.runs.resultNames = async () => [`${app}/evaluations/greeting/results/none`];
  for (const client of clients)
    for (const [method, calls] of Object.entries(CALLS[client.constructor.name] ?? {}))
      for (const args of calls) {
        const result = Object.getPrototypeOf(client)[method].apply(client, args);
        // The permission is checked first, so it does not matter that most of the names lead nowhere.
        await (result.next?.() ?? result).then(
          (answer: any) => answer?.close?.(),
          () => undefined,
        );
      }
  await readDraft(google.studio.ces, app);

  const granted = Object.values(CUSTOM_ROLES)
    .flat()
    .filter((permission) => !permission.startsWith('contactcenterinsights.'));
  expect([...asked].toSorted()).toEqual([...granted, ...UNGRANTABLE, ...FOR_PEOPLE].toSorted());
});

test('the security page says what each permission is for', () => {
  const rows = /## Google permissions\n(.*?)\n## /s
    .exec(readFileSync('docs/security.md', 'utf8'))![1]!
    .match(/^\| `.*?\|/gm)!;
  const listed = rows.flatMap((row) => row.match(/\w+\.\w+\.\w+/g)!);
  expect(listed.toSorted()).toEqual([...Object.values(CUSTOM_ROLES).flat(), ...UNGRANTABLE, ...FOR_PEOPLE].toSorted());
});

test.each([
  ['ces.apps.update', 'the role arcSlack from docs/setup.md, which holds'],
  ['storage.objects.get', 'the role arcSlackFiles from docs/setup.md, which holds'],
  ['ces.agents.update', 'roles/ces.agentEditor, which holds'],
  ['ces.examples.create', 'roles/ces.agentEditor, which holds'],
  ['ces.toolsets.update', 'roles/ces.toolsEditor, which holds'],
  ['ces.agents.get', 'roles/ces.viewer, which holds'],
  ['ces.apps.import', 'a custom role with'],
  ['ces.apps.delete', 'a custom role with'],
])('the advice for %s names no role that can delete the app', (permission, advice) => {
  expect(grantFor(permission)).toBe(`${advice} ${permission}`);
});

test.each([
  ['ces.conversations.get', 'roles/ces.viewer'],
  ['ces.sessions.runSession', 'roles/ces.client'],
  ['ces.appVersions.restore', 'the role arcSlack from docs/setup.md'],
])('a person who lacks %s is advised the narrowest role', (permission, role) => {
  expect(grantFor(permission, true)).toBe(`${role}, which holds ${permission}`);
});
