import { expect, test } from 'vitest';
import { marked } from '../../src/google/restore-mark.js';
import { changesDraft, describeEntry, versionsAddedBy } from '../../src/studio/ledger/change.js';
import { kindOf } from '../../src/studio/ledger/entry-kind.js';
import { titleOf } from '../../src/studio/wording.js';

const APP = 'projects/p/locations/us/apps/a';

const entry = (path: string, more = {}) => ({
  author: 'sam@example.com',
  displayName: 'X',
  description: '',
  resource: path ? `${APP}/${path}` : APP,
  resourceType: 'Whatever',
  action: 'Update',
  dependentResources: [],
  createTime: '2026-01-01T00:00:00Z',
  sequenceNumber: 1,
  ...more,
});

test.each([
  ['agents/a', 'edit'],
  ['agents/versions', 'edit'],
  ['toolsets/t', 'edit'],
  ['novelties/n', 'edit'],
  ['deployments/d', 'beside'],
  ['evaluations/e', 'beside'],
  ['evaluationDatasets/d', 'beside'],
  ['evaluationExpectations/e', 'beside'],
  ['scheduledEvaluationRuns/s', 'beside'],
  ['versions/v', 'bookkeeping'],
  ['conversations/c', 'bookkeeping'],
  ['evaluationRuns/r', 'bookkeeping'],
  ['evaluations/e/results/r', 'bookkeeping'],
])('%s is %s, whatever its type is said to be', (path, kind) => {
  for (const resourceType of ['', 'Agent', 'APP_VERSION']) expect(kindOf(entry(path, { resourceType }))).toBe(kind);
});

test.each(['Version', 'AppVersion', 'APP_VERSION'])('an entry that names no resource goes by its type, %s', (type) => {
  const saved = entry('', { resource: '', resourceType: type, action: 'CREATE' });
  expect([changesDraft(saved), versionsAddedBy(saved), describeEntry(APP, saved)]).toEqual([false, 1, undefined]);
  expect(versionsAddedBy({ ...saved, action: 'Delete' })).toBe(-1);
});

test.each([
  ['Update app fields: locked', 'lock'],
  ['Update app fields: metadata, locked', 'lock'],
  ['Update app fields: metadata', 'bookkeeping'],
  ['Update app fields: metadata.cxas.last_push', 'bookkeeping'],
  ['Update app fields: locked, global_instruction', 'edit'],
  ['Update app fields: ', 'edit'],
  ['', 'edit'],
])('without bodies, an update of the app that reads "%s" is %s', (description, kind) => {
  expect(kindOf(entry('', { description }))).toBe(kind);
});

test.each([
  [{ locked: true, metadata: { key: '1' } }, 'lock'],
  [{ metadata: { key: '1' }, etag: '2' }, 'bookkeeping'],
  [{ description: marked('Cards') }, 'bookkeeping'],
  [{ locked: true, temperature: 0 }, 'edit'],
])('bodies decide over the description: %j is %s', (fields, kind) => {
  const originalResource = { description: 'Cards' };
  const bodies = { originalResource, newResource: { ...originalResource, ...fields } };
  for (const description of ['Update app fields: locked', 'Update app fields: description'])
    expect(kindOf(entry('', { ...bodies, description }))).toBe(kind);
});

test('a restore of the app is an edit, even if it names only the lock', () => {
  expect(kindOf(entry('', { action: 'Restore', description: 'Update app fields: locked' }))).toBe('edit');
});

test('changes read the same in either spelling, and a lock without bodies does not guess its direction', () => {
  const title = (path: string, more: object) => titleOf(describeEntry(APP, entry(path, more))!.change);
  expect(title('agents/a', { resourceType: 'AGENT', action: 'UPDATE' })).toBe('Updated agent “X”');
  expect(title('', { originalResource: {}, newResource: { locked: true } })).toBe('Locked app “X”');
  expect(title('', { description: 'Update app fields: locked' })).toBe('Updated app lock “X”');
});
