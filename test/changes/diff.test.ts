import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { align } from '../../src/studio/diff/align.js';
import { resourceDiff } from '../../src/studio/diff/diff.js';

const lines = (before: unknown, after: unknown): string[] => resourceDiff(before, after).split('\n');

describe('resourceDiff', () => {
  it('is empty when only bookkeeping differs', () => {
    const before = { '@type': 'a', etag: '1', createTime: '1', tool: { updateTime: '1', a: 1, b: 2 } };
    expect(resourceDiff(before, { '@type': 'b', etag: '2', tool: { b: 2, a: 1, updateTime: '2' } })).toBe('');
    expect(resourceDiff(undefined, null)).toBe('');
  });

  it('shows fields by path', () => {
    expect(lines({ model: { temperature: 0.2 }, on: false }, { model: { temperature: 1 }, block: {} })).toEqual([
      '- model.temperature: 0.2',
      '+ model.temperature: 1',
      '- on: false',
      '+ block: {}',
    ]);
  });

  it('shows a created and a deleted resource whole', () => {
    const agent = { displayName: 'Refunds', instruction: 'a\nb' };
    expect(lines(undefined, agent)).toEqual(['+ displayName: "Refunds"', '@@ instruction @@', '+ a', '+ b']);
    expect(lines(agent, null)).toEqual(['- displayName: "Refunds"', '@@ instruction @@', '- a', '- b']);
  });

  it('shows long text line by line with a little context', () => {
    const text = (middle: string): unknown => ({ instruction: `1\n2\n3\n${middle}\n5\n6\n7\n8` });
    expect(resourceDiff(text('old'), text('new'))).toBe('@@ instruction @@\n  2\n  3\n- old\n+ new\n  5\n  6\n  …');
  });

  it('still shows a rewrite that is too large to align', () => {
    const text = (word: string): unknown => ({ code: Array.from({ length: 3000 }, (_, n) => word + n).join('\n') });
    expect(lines(text('a'), text('b'))).toHaveLength(6001);
  });

  it('marks the words that changed in a long line, and leaves the rest out', () => {
    const filler = (word: string): string => Array.from({ length: 400 }, (_, n) => word + n).join(' ');
    const text = (fee: string, more: string): unknown => ({
      instruction: `Rules:\n${filler('a')} the fee is ${fee} a month ${filler('b')}${more} end`,
    });
    expect(lines(text('five euros', ''), text('ten dollars', ' never'))).toEqual([
      '@@ instruction @@',
      '  Rules:',
      '- …a397 a398 a399 the fee is [-five euros-] a month b0 b1 b2 b3 … b394 b395 b396 b397 b398 b399 end',
      '+ …a397 a398 a399 the fee is [+ten dollars+] a month b0 b1 b2 b3 … b394 b395 b396 b397 b398 b399[+ never+] end',
    ]);
  });

  it('marks a change in a long line of a script without spaces', () => {
    const text = (word: string): unknown => ({
      prompt: `${'お客様に挨拶'.repeat(200)}${word}${'を伝える'.repeat(200)}`,
    });
    const diff = resourceDiff(text('赤'), text('青'));
    expect(diff).toMatch(/^- ….*\[-赤-\].*…\n\+ ….*\[\+青\+\].*…$/);
    expect(diff.length).toBeLessThan(100);
  });

  it('keeps a secret masked among the marked words', () => {
    const text = (secret: string, word: string): unknown => ({
      code: `${'x = 1; '.repeat(60)} password = "${secret}"; ${word}()\n`,
    });
    const diff = resourceDiff(text('hunter2 old', 'stop'), text('hunter2 new', 'go'));
    expect(diff).toContain('[+go+]');
    expect(diff).not.toContain('hunter2');
  });

  it('says where it cuts a diff that is too long', () => {
    const diff = resourceDiff(undefined, { code: 'a line\n'.repeat(50_000) });
    expect([diff.length < 101_000, diff.split('\n').at(-1)]).toEqual([true, '@@ the rest is too long to show @@']);
  });

  it('aligns any two lists so that both can be rebuilt', () => {
    const list = fc.array(fc.constantFrom('a', 'b', 'c', 'd', 'e', 'f'), { maxLength: 14 });
    fc.assert(
      fc.property(list, list, fc.nat(8), (before, after, edits) => {
        const runs = align(before, after, String, edits);
        expect(runs.flatMap((run) => ('same' in run ? run.same : run.removed))).toEqual(before);
        expect(runs.flatMap((run) => ('same' in run ? run.same : run.added))).toEqual(after);
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  it('matches named items by name, and reports a new order', () => {
    const [a, b] = [{ name: 'a', size: 1 }, { name: 'b' }];
    expect(lines({ list: [a, b] }, { list: [{ name: 'c' }, { ...a, size: 2 }, b] })).toEqual([
      '- list[a].size: 1',
      '+ list[a].size: 2',
      '+ list[c].name: "c"',
    ]);
    expect(lines({ list: [a, b] }, { list: [b, a] })).toEqual(['- list (order): "a, b"', '+ list (order): "b, a"']);
  });

  it('shows an insertion into a list without names as one change', () => {
    expect(lines({ tools: ['a', 'b'] }, { tools: ['c', 'a', 'b'] })).toEqual(['+ tools[]: "c"']);
    expect(lines({ rules: [{ n: 1 }] }, { rules: [{ n: 0 }, { n: 1 }] })).toEqual(['+ rules[0].n: 0']);
  });

  it('shows a field that changed its type', () => {
    expect(lines({ a: 'x' }, { a: { b: 1 } })).toEqual(['- a: "x"', '+ a.b: 1']);
  });
});

describe('secrets in a diff', () => {
  const code = (line: string): unknown => ({ pythonCode: `import os\n${line}\n` });

  it.each<[string, (secret: string) => unknown]>([
    ['a field', (secret) => ({ auth: { clientSecret: secret } })],
    ['a field with several lines', (secret) => ({ private_key: `a\n${secret}` })],
    ['a name and value pair', (secret) => ({ headers: [{ name: 'X-Api-Key', value: secret }] })],
    ["a variable's default", (secret) => ({ variables: [{ name: 'crm_token', schema: { default: secret } }] })],
    ["a URL's password", (secret) => ({ url: `https://me:${secret}@a.co/` })],
    ["a URL's query", (secret) => ({ url: `https://a.co/?q=1&key=${secret}` })],
    ['an assignment', (secret) => code(`API_KEY: str = "${secret}"`)],
    ['an assignment with quotes inside', (secret) => code(`password = "it's ${secret}"`)],
    ['an assignment in triple quotes', (secret) => code(`password = """${secret}"""`)],
    ['a dictionary', (secret) => code(`body = {"user": "me", "password": "${secret}"}`)],
    ['a fallback', (secret) => code(`os.getenv("DB_PASSWORD", "${secret}")`)],
    ['JSON in a string', (secret) => code(`body = '{"token": "${secret}"}'`)],
    ['YAML', (secret) => code(`password: ${secret}`)],
    ['a bearer header', (secret) => code(`send("Bearer ${secret}")`)],
    ['a known prefix', (secret) => code(`send("xoxb-${secret}")`)],
    ['a PEM block', (secret) => code(`-----BEGIN PRIVATE KEY-----\n${secret}\n-----END PRIVATE KEY-----`)],
  ])('masks %s and still shows that it changed', (_, resource) => {
    const diff = resourceDiff(resource('hunter2-old'), resource('hunter2-new'));
    expect(diff).not.toContain('hunter2');
    expect(diff).toMatch(/^\+ .*••••••.* \(secret changed\)$/m);
  });

  it('masks an unchanged secret that appears as context', () => {
    const diff = resourceDiff(code('token = "hunter2"\na'), code('token = "hunter2"\nb'));
    expect(diff).toContain('  token = "••••••"\n- a\n+ b');
  });

  it.each([
    'token = fetch_token()',
    'Never ask for the password: send a link.',
    'Give Basic information only.',
    'max_tokens = 512',
    'tool = "projects/p/locations/us/apps/0b1e4c1a-7f0d-4c55-9d5e-3a1f2b6c7d8e"',
  ])('leaves %j readable', (line) => {
    expect(lines(code(''), code(line))).toContain(`+ ${line}`);
  });
});
