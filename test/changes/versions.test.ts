import { expect, test } from 'vitest';
import { contentsOf, differences } from '../../src/studio/versions/fingerprint.js';
import { isOwnVersion, ownLabels } from '../../src/google/own-versions.js';

const snapshot = (project: string, agent: object, app: object = {}) => {
  const name = `projects/${project}/locations/us/apps/a`;
  return contentsOf({
    app: { name, displayName: 'App', ...app },
    agents: [{ name: `${name}/agents/x`, displayName: 'X', tools: [`${name}/tools/t`], ...agent }],
  })!;
};

test('a draft equals its version whatever Google adds, leaves out or spells differently', () => {
  const draft = snapshot(
    '123',
    { b: 1, a: 2, etag: '2', updateTime: 'later', off: false, none: [] },
    { deploymentCount: 3, locked: true },
  );
  expect(differences(snapshot('my-project', { a: 2, b: 1, etag: '1' }), draft)).toEqual([]);
});

test('a changed, an added and a missing resource each differ', () => {
  const version = snapshot('p', { instruction: 'a' });
  const extra = { ...version, 'tools/t': { name: 'T', fingerprint: '1' } };
  const found = [
    differences(version, snapshot('p', { instruction: 'b' })),
    differences(version, extra),
    differences(extra, version),
  ];
  expect(found.flat().map(({ name }) => name)).toEqual(['X', 'T', 'T']);
  expect(contentsOf({})).toBeUndefined();
});

test.each(['Ann', '', 'A\nB: https://x', '😀'.repeat(300)])('the bot knows a version that it saved for %j', (name) => {
  const labels = ownLabels('request', name, 'https://team.slack.com/archives/C1/p1');
  expect(isOwnVersion(labels)).toBe(true);
  expect(isOwnVersion({ ...labels, displayName: `${labels.displayName} keep` })).toBe(false);
  expect(isOwnVersion({ ...labels, description: `${labels.description} keep this` })).toBe(false);
});
