import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';

/** Writes an arc.yml that ends with the test, and returns its path for ARC_CONFIG. */
export function arcYml(content: string | Buffer | Record<string, unknown>) {
  const folder = mkdtempSync(join(tmpdir(), 'arc-slack-yml-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'arc.yml');
  writeFileSync(path, typeof content === 'string' || Buffer.isBuffer(content) ? content : stringify(content));
  return path;
}
