import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resourcesOf } from '../../src/studio/compare/snapshot.js';
import { compareStages, stageOf } from '../../src/studio/compare/stages.js';

type Draft = (stage: string, ref: (path: string) => string) => Record<string, object>;

/** Each stage has its own project and ids, and names its project by number in references. */
function read(stage: string, draft: Draft) {
  const app = `projects/${stage}-project/locations/us/apps/${stage}`;
  const ref = (path: string) => `projects/123/locations/us/apps/${stage}/${path.replace('/', `/${stage}-`)}`;
  const snapshot: Record<string, object[]> = {};
  for (const [path, body] of Object.entries(draft(stage, ref)))
    (snapshot[path.split('/')[0]] ??= []).push({
      name: path === 'app' ? app : ref(path),
      displayName: path.split('/')[1],
      ...body,
    });
  return stageOf(app, resourcesOf(app, snapshot));
}
const compared = async (dev: Draft, prod = dev) => compareStages(await read('dev', dev), await read('prod', prod));
const tool =
  (body: (stage: string) => object): Draft =>
  (stage) => ({ 'tools/t': body(stage) });
const schema = (text: (stage: string) => string) => tool((stage) => ({ openApiTool: { openApiSchema: text(stage) } }));

test('references go by display name, in any order', async () => {
  const draft: Draft = (stage, ref) => ({
    app: { displayName: stage, rootAgent: ref('agents/a'), guardrails: [ref('guardrails/g')] },
    'agents/a': {
      childAgents: [ref('agents/b')],
      tools: stage === 'dev' ? [ref('tools/t'), ref('tools/u')] : [ref('tools/u'), ref('tools/t')],
      toolsets: [{ toolset: ref('toolsets/s'), toolIds: ['x'] }],
      transferRules: [{ childAgent: ref('agents/b') }],
    },
    'agents/b': {
      displayName: stage === 'dev' ? 'Café' : 'Café'.normalize('NFD'),
      instruction: stage === 'dev' ? 'a\r\nb\n' : 'a\nb',
    },
    'examples/e': {
      entryAgent: ref('agents/a'),
      messages: [{ chunks: [{ toolCall: { tool: `${ref('toolsets/s')}/tools/x` } }] }],
    },
    'tools/t': {},
    'tools/u': {},
    'toolsets/s': {},
    'guardrails/g': { action: { transferAgent: { agent: ref('agents/b') } } },
  });
  expect(await compared(draft)).toMatchObject({ differences: [], apart: [{ type: 'App', field: 'displayName' }] });
  const moved: Draft = (stage, ref) => ({
    ...draft(stage, ref),
    app: { rootAgent: ref('agents/b'), guardrails: [ref('guardrails/g')] },
  });
  expect((await compared(moved, draft)).differences).toMatchObject([
    { diff: '- rootAgent: "agent a"\n+ rootAgent: "agent Café"' },
  ]);
});

test('a name that two resources have is not compared, and nothing that would newly refer to it is offered', async () => {
  const found = await compared(
    (_, ref) => ({ 'tools/t': { executionType: 'A' }, 'agents/a': { tools: [ref('tools/t')] } }),
    () => ({ 'tools/t': {}, 'tools/twin': { displayName: 't' }, 'agents/a': {} }),
  );
  expect(found).toMatchObject({
    ambiguous: [{ type: 'Tool', name: 't' }],
    differences: [{ name: 'a', obstacle: 'ambiguous' }],
  });
});

const SETTINGS: Record<string, Draft> = {
  buckets: (s) => ({
    app: {
      loggingSettings: {
        audioRecordingConfig: { gcsBucket: `gs://${s}-x` },
        bigqueryExportSettings: { project: `${s}-x` },
      },
    },
  }),
  'a sound in a bucket': (s) => ({
    app: { audioProcessingConfig: { ambientSoundConfig: { gcsUri: `gs://${s}-x/hum.wav` } } },
  }),
  'a variable’s address': (s) => ({
    app: { variableDeclarations: [{ name: 'base', schema: { type: 'STRING', default: `https://${s}-x.example` } }] },
  }),
  'a variable’s secret': (s) => ({
    app: { variableDeclarations: [{ name: 'api_key', schema: { type: 'STRING', default: `${s}-x` } }] },
  }),
  'a data store': tool((s) => ({
    dataStoreTool: { engineSource: { engine: `${s}-x`, dataStoreSources: [{ dataStore: { name: `${s}-x` } }] } },
  })),
  'an MCP server': (s) => ({
    'toolsets/s': {
      mcpToolset: { serverAddress: `https://${s}-x/mcp/`, tlsConfig: { caCerts: [{ cert: `${s}-x` }] } },
    },
  }),
  'a connection': tool((s) => ({ connectorTool: { connection: `${s}-x` } })),
  'a service account': tool((s) => ({
    openApiTool: {
      apiAuthentication: { serviceAccountAuthConfig: { serviceAccount: `${s}-x@p.iam.gserviceaccount.com` } },
    },
  })),
  'a Dialogflow agent': (s) => ({
    'agents/a': { remoteDialogflowAgent: { agent: `projects/${s}-x/locations/us/agents/1`, environmentId: `${s}-x` } },
  }),
  'addresses in code': tool((s) => ({
    pythonFunction: {
      pythonCode: `get("https://${s}-x.example:8443/v1")\nread("gs://${s}-x/a")\nload("projects/${s}-x/secrets/k/versions/2")`,
    },
  })),
  'a secret in code': tool((s) => ({ pythonFunction: { pythonCode: `password = "${s}-x"\nrun()` } })),
  'servers in YAML': schema(
    (s) =>
      `openapi: 3.0.0\nservers:\n- url: https://${s}-x/api\n\n  description: ${s}-x\npaths:\n  /a:\n    servers:\n      # ours\n      - url: /${s}-x\n    get: {}`,
  ),
  'servers in YAML on one line': schema((s) => `servers: [{url: "https://${s}-x"}]\npaths: {}`),
  'servers in JSON': schema((s) =>
    JSON.stringify({ servers: [{ url: `https://${s}-x` }], paths: {} }, null, s === 'dev' ? 0 : 4),
  ),
  'the host of OpenAPI 2': schema((s) => `swagger: "2.0"\nhost: ${s}-x\nbasePath: /${s}-x\npaths: {}`),
  'a token endpoint in a schema': schema((s) => `flows:\n  tokenUrl: https://${s}-x.example/token`),
};

test.each(Object.entries(SETTINGS))('%s: set apart, and left out of a resource that is new', async (_, draft) => {
  const both = await compared(draft);
  expect(both.differences).toEqual([]);
  expect(both.apart).not.toEqual([]);
  const { differences } = await compared(draft, () => ({}));
  expect(differences).toHaveLength(1);
  expect(differences[0].diff).not.toContain('dev-x');
  expect(differences[0].toSet).not.toEqual([]);
});

test('a setting that only one stage has is no difference, and nobody has to set it', async () => {
  const found = await compared(
    () => ({
      app: { globalInstruction: 'New', audioProcessingConfig: { ambientSoundConfig: { gcsUri: 'gs://b/a' } } },
    }),
    () => ({ app: { globalInstruction: 'Old', loggingSettings: { redactionConfig: { enableRedaction: true } } } }),
  );
  expect(found.differences).toMatchObject([
    { diff: '- globalInstruction: "Old"\n+ globalInstruction: "New"', toSet: [] },
  ]);
  expect(found.apart).toHaveLength(2);
});

test.each<[string, Draft]>([
  [
    'a parameter called url',
    tool((s) => ({ clientFunction: { parameters: { properties: { url: { description: s } } } } })),
  ],
  [
    'the type of a parameter called token',
    tool((s) => ({ clientFunction: { parameters: { properties: { token: { type: s } } } } })),
  ],
  ['a property called servers', schema((s) => `properties:\n  servers:\n    description: the url of ${s}\n    url: x`)],
  ['a web address in an instruction', (s) => ({ 'agents/a': { instruction: `Send them to https://${s}.example` } })],
  ['a path in code', tool((s) => ({ pythonFunction: { pythonCode: `get("https://api.example/${s}")` } }))],
])('%s is a real difference', async (_, draft) => {
  const { differences, apart } = await compared(draft);
  expect([differences.length, differences[0].obstacle, apart]).toEqual([1, undefined, []]);
  expect(differences[0].diff).toMatch(/^\+.*dev/m);
});

test('a new callback with an address has that to be set, and moves no other', async () => {
  const calling =
    (...hosts: string[]): Draft =>
    () => ({
      'agents/a': { beforeModelCallbacks: hosts.map((host) => ({ pythonCode: `${host[0]}("https://${host}")` })) },
    });
  expect((await compared(calling('new.dev', 'old.dev'), calling('old.prod'))).differences).toMatchObject([
    {
      diff: '+ beforeModelCallbacks[0].pythonCode: "n(\\"https://stage-setting.invalid\\")"',
      toSet: ['beforeModelCallbacks[].pythonCode (addresses)'],
    },
  ]);
});

test('whatever stands around a secret, nothing that is shown holds it, and every changed line is whole', async () => {
  const line = fc
    .array(fc.constantFrom('lock', 'the', 'card', 'now', '卡'), { minLength: 1, maxLength: 80 })
    .map((words) => words.join(' '));
  const lines = fc.array(line, { maxLength: 6 });
  const secret = fc.constantFrom(
    'token = "hunter2"',
    'get("https://u:hunter2@host/a")',
    'get("https://host/?key=hunter2")',
    '-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----',
  );
  const code = (...parts: string[]) =>
    tool(() => ({ pythonFunction: { pythonCode: ['def f():', ...parts].join('\n') } }));
  await fc.assert(
    fc.asyncProperty(lines, lines, secret, fc.boolean(), async (dev, prod, held, inBoth) => {
      const found = await compared(
        code(held, ...dev),
        code(...(inBoth ? [held.replace('2', '3')] : ['pass']), ...prod),
      );
      expect(JSON.stringify(found)).not.toContain('hunter');
      for (const added of dev.filter((each) => !prod.includes(each)))
        expect(`${found.differences[0].diff}\n`).toContain(`+ ${added}\n`);
    }),
    { seed: 7, numRuns: 100 },
  );
});
