import { isDeepStrictEqual } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readDraft } from '../../src/google/draft.js';
import { DEFAULT_APP as APP, GoogleSandbox } from '../../src/sandbox/google/index.js';
import { all, clientsOf, observers, permit, signal } from './clients.js';

// Each field of each of the sandbox's answers is given, in turn, a value of each other type.

const SECRET = 'secret@example.com';
const WRONG = [SECRET, 7.5, true, null, [[SECRET]], { [SECRET]: SECRET }];
const kindOf = (value: unknown) => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);

/** Kept as they came, for whoever shows them. Their keys are data. */
const FREE_FORM =
  /\.(args|response|metadata|attributes|payload|value|updatedVariables|originalResource|newResource|dependentResources\[\]|agents\[\]|tools\[\]|toolsets\[\]|guardrails\[\]|examples\[\]|app)\./;

async function populated() {
  const sandbox = await GoogleSandbox.start({
    script: (turn) => [turn.tool('get_app'), turn.text('Hi'), turn.suggest('More'), turn.card()],
  });
  onTestFinished(() => sandbox.close());
  const [one, two] = ['one', 'two'].map((description) => {
    sandbox.change('agents/disputes', { description });
    return sandbox.saveVersion(description);
  });
  sandbox.deploy('web', { [one]: 10, [two]: 90 });
  sandbox.callers.call(sandbox.app, 'call-1', ['I lost my card']);
  const operation = sandbox.addOperation('projects/demo-project/locations/us/operations/op');
  const session = sandbox.seedSession({ id: 's', messages: ['Hello', 'Hi'], artifacts: { 'a.md': 'A' } }).name;
  const g = clientsOf(sandbox);
  await all((await g.arc.send(session, { message: 'Go' }, permit, signal)).events);
  operation.finish();
  sandbox.app.update({ locked: true, description: 'Cards', metadata: { a: 'b' } }, 'ann@example.com');
  const [run] = await g.evaluations.runs.recent(APP);
  const names = await g.evaluations.names(APP);
  const reads: Record<string, (g: ReturnType<typeof clientsOf>) => Promise<unknown>> = {
    lock: ({ lock }) => lock.read(APP, signal),
    app: ({ studio }) => studio.describe(APP),
    deployments: ({ studio }) => studio.deployments(APP),
    deployment: ({ studio }) => studio.deployment(APP, 'web'),
    versions: async ({ studio }) => (await studio.versionPages(APP, {}, 1).next()).value,
    version: ({ studio }) => studio.version(APP, one.split('/').at(-1)!),
    draft: ({ studio }) => readDraft(studio.ces, APP),
    operation: ({ studio }) => studio.operation(operation.name),
    changelog: ({ studio }) => all(studio.changelogPages(APP, {})),
    runs: ({ evaluations }) => all(evaluations.runs.listTallied(APP, 10)),
    resultNames: ({ evaluations }) => evaluations.runs.resultNames(run.name),
    results: ({ evaluations }) => all(evaluations.results(APP, run, new Set(names.keys()))),
    plan: ({ evaluations }) => evaluations.plan(APP),
    calls: ({ conversations }) => all(conversations.pages(APP, { from: 0 })),
    call: ({ conversations }) => conversations.get(APP, 'call-1'),
    session: ({ arc }) => arc.get(session),
    outline: ({ arc }) => arc.outline(session, signal, true),
    sessions: ({ arc }) => all(arc.list(APP)),
    prompts: ({ arc }) => arc.starterPrompts(APP),
  };
  return { sandbox, g, reads };
}

/** One place for each path, however many items a list has. */
function placesIn(holder: any, path: string, places = new Map<string, [any, string]>()) {
  for (const [key, value] of Object.entries(holder)) {
    const at = Array.isArray(holder) ? `${path}[]` : `${path}.${key.includes('/') ? '*' : key}`;
    if (!places.has(at) && !FREE_FORM.test(at)) places.set(at, [holder, key]);
    if (value && typeof value === 'object') placesIn(value, at, places);
  }
  return places;
}

/** The only facts that may be left out or marked, where any other fails its read. */
const SESSION = /^\.(assistantSessions\[\]\.)?(requestor|displayName|\w+Time|userResponse|artifacts|messages\[\])/;
const TOLERATED: Record<string, RegExp> = {
  app: /^\.displayName$/,
  deployments: /\.displayName$/,
  deployment: /^\.displayName$/,
  versions: /\.(displayName|description|creator)$/,
  version: /^\.(displayName|description|creator)$/,
  changelog: /^\.changelogs\[\]/,
  runs: /\.displayName$/,
  results: /\.(explanation|note|errorMessage|userFacingErrorMessage)$/,
  call: /\.rootSpan\./,
  session: SESSION,
  outline: SESSION,
  sessions: SESSION,
  prompts: /^\.suggestions/,
};

test('a field of another type fails its read, or is one that may be left out, and is noted without its value', async () => {
  const { sandbox, g, reads } = await populated();
  const { client } = g.studio.ces;
  const real = client.sized.bind(client);
  const answers = new Map<string, any>();
  vi.spyOn(client, 'sized').mockImplementation(async (call) => {
    const key = call.url + call.query?.fields;
    if (!answers.has(key)) answers.set(key, (await real(call)).body);
    return { body: structuredClone(answers.get(key)), bytes: 1 };
  });
  const faults: string[] = [];
  let failed = 0;
  for (const [name, read] of Object.entries(reads)) {
    answers.clear();
    const before = g.unknowns.sights;
    const healthy = await read(g);
    expect(g.unknowns.sights, `${name}: ${g.met().at(-1)}`).toBe(before);
    for (const [path, [holder, key]] of [...answers.values()].flatMap((body) => [...placesIn(body, '')])) {
      if (name === 'draft' && /^\.\w+(\[\].|\.)/.test(path) && !/^\.\w+\[\]\.(name|displayName)$/.test(path)) continue;
      const right = holder[key];
      const isNumber = /^\d+$/.test(String(right));
      for (const wrong of WRONG.filter((each) => kindOf(each) !== kindOf(right) && !(isNumber && each === 7.5))) {
        holder[key] = wrong;
        const sights = g.unknowns.sights;
        const result: any = await read(g).catch((error) => error);
        const hasFailed = result.fault?.reason === 'unreadable';
        failed += Number(hasFailed);
        // The app's settings are compared as they came.
        const isKeptWhole = name === 'draft' && key !== 'locked' && isDeepStrictEqual(result.app?.[key], wrong);
        if (isDeepStrictEqual(result, healthy) || isKeptWhole) continue;
        if (!hasFailed && (result instanceof Error || !TOLERATED[name]?.test(path)))
          faults.push(`${name} ${path} as ${kindOf(wrong)} is misread`);
        else if (g.unknowns.sights === sights) faults.push(`${name} ${path} as ${kindOf(wrong)} is not noted`);
      }
      holder[key] = right;
    }
  }
  expect(faults).toEqual([]);
  expect(failed).toBeGreaterThan(500);
  expect(JSON.stringify(g.logs)).not.toMatch(/secret|demo-project|call-1/);
  expect(sandbox.errors).toEqual([]);
}, 120_000);

test('where Google sends every published field, nothing is unknown', async () => {
  const { sandbox, reads } = await populated();
  const g = clientsOf(sandbox, observers());
  const { client } = g.studio.ces;
  const real = client.sized.bind(client);
  vi.spyOn(client, 'sized').mockImplementation((call) =>
    real({ ...call, query: { ...call.query, fields: undefined } }),
  );
  for (const read of Object.values(reads)) await read(g);
  expect(g.met()).toEqual([]);
});
