import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sh } from './checkout.js';

const linesOf = (path: string) =>
  readFileSync(path, 'utf8')
    .replaceAll('\\\n', '')
    .split('\n')
    .filter((line) => line && !line.startsWith('#'));

/** Copies what the patterns match. Like Docker, it passes over a wildcard that matches nothing. */
const copy = (patterns: string[], from: string, to: string) =>
  sh(`for path in ${patterns.join(' ')}; do case $path in *'*'*) ;; *) cp -R "$path" "$TO" ;; esac; done`, from, {
    TO: to,
  });

/**
 * Follows the Dockerfile without Docker, on this machine's Node, with a folder for each stage's /app.
 * It leaves out what concerns the rest of the container: the base image, the user, the volume and the health check.
 */
export async function replayDockerfile(checkout: string, work: string) {
  const folder = (name: string) => (mkdirSync(join(work, name), { recursive: true }), join(work, name));
  const [everything, ...exceptions] = linesOf(join(checkout, '.dockerignore'));
  if (everything !== '*') throw new Error('.dockerignore must list what goes in.');
  const context = folder('context');
  await copy(
    exceptions.map((line) => line.slice(1)),
    checkout,
    context,
  );

  let app = '';
  let entrypoint: string[] = [];
  for (const line of linesOf(join(checkout, 'Dockerfile'))) {
    const [instruction, ...words] = line.split(/\s+/);
    if (instruction === 'FROM') app = folder(words[2] ?? 'image');
    if (instruction === 'ENTRYPOINT') entrypoint = JSON.parse(words.join(' '));
    if (instruction === 'RUN' && !words.some((word) => word.startsWith('/'))) await sh(words.join(' '), app);
    if (instruction === 'COPY') {
      const stage = /--from=(\w+)/.exec(line)?.[1];
      const paths = words.filter((word) => !word.startsWith('--')).map((word) => word.replace('/app/', ''));
      await copy(paths.slice(0, -1), stage ? folder(stage) : context, join(app, paths.at(-1)!));
    }
  }
  return { app, entrypoint };
}
