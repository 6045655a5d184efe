import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

const which = (program: string) => spawnSync('sh', ['-c', `command -v ${program}`], { encoding: 'utf8' }).stdout.trim();

/** The shell blocks of a page. */
export function blocksOf(page: string) {
  return [...readFileSync(page, 'utf8').matchAll(/^( *)```sh\n(.*?)^ *```/gms)].map(([, indent, block]) =>
    block!.replaceAll(new RegExp(`^${indent}`, 'gm'), ''),
  );
}

/** A shell in an empty folder. Its PATH holds gcloud.sh and a few plain tools, so it cannot find a real gcloud. */
export function shell() {
  const root = mkdtempSync(join(tmpdir(), 'arc-slack-shell-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const [bin, cloud, folder] = ['bin', 'cloud', 'work'].map((name) => join(root, name)) as [string, string, string];
  for (const each of [bin, cloud, folder]) mkdirSync(each);
  for (const program of ['bash', 'cat', 'mktemp', 'rm']) symlinkSync(which(program), join(bin, program));
  symlinkSync(process.execPath, join(bin, 'node'));
  writeFileSync(join(bin, 'gcloud'), readFileSync(new URL('gcloud.sh', import.meta.url)), { mode: 0o755 });
  writeFileSync(join(bin, 'sleep'), '#!/bin/sh\n', { mode: 0o755 });

  /** Runs text as if it were pasted. Each call is gcloud's arguments, with the content of a file in place of its name. */
  function paste(text: string, env: Record<string, string> = {}, flags: string[] = []) {
    const log = join(root, 'calls');
    rmSync(log, { force: true });
    const { status, stderr } = spawnSync(join(bin, 'bash'), ['--norc', ...flags], {
      input: text,
      cwd: folder,
      encoding: 'utf8',
      env: { PATH: bin, TMPDIR: root, CLOUD: cloud, CALLS: log, ...env },
    });
    const calls = existsSync(log) ? readFileSync(log, 'utf8').split('\0').slice(0, -1) : [];
    return { status, stderr, calls };
  }
  return { folder, paste };
}
