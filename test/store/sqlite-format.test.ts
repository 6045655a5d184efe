import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'vitest';
import { world } from '../world.js';
import { expectToOpen } from './released-format.js';

// Another process writes the file, so that this one holds no lock on it.
const WRITE = "new (require('libsql'))(process.argv[1]).exec(require('node:fs').readFileSync(0, 'utf8'))";

test('a SQLite store of format 1 opens whole, and its buttons work', async () => {
  const w = await world({ stopped: true });
  await expectToOpen(w, 'format-1.sqlite', async (statements) =>
    execFileSync(process.execPath, ['-e', WRITE, join(w.env.ARC_DATA_DIR, 'arc-slack.db')], {
      input: statements.join('\n'),
    }),
  );
});
