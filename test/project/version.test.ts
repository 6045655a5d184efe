import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PACKAGE } from '../../src/process/version.js';

test("the version is the changelog's latest release, and the lock file's", () => {
  expect(/^## (?!Unreleased)(\S+)/m.exec(readFileSync('CHANGELOG.md', 'utf8'))?.[1]).toBe(PACKAGE.version);
  expect(JSON.parse(readFileSync('package-lock.json', 'utf8')).version).toBe(PACKAGE.version);
});
