// Makes fixtures by running a release: npm run fixtures -- <built checkout> <folder> [state...]
// A fixture that exists is never rewritten.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { record, type Fixture } from './recording.js';
import { STATES } from './states.js';

/** The states mostly wait, so a few can share a core. */
const AT_ONCE = 4;

const [checkout, folder, ...only] = process.argv.slice(2);
const unknown = only.find((name) => !Object.hasOwn(STATES, name));
if (!checkout || !folder || unknown || !existsSync(join(checkout, 'dist/cli.js'))) {
  if (unknown) console.error(`There is no state ${unknown}. There are: ${Object.keys(STATES).join(', ')}`);
  console.error('Usage: npm run fixtures -- <checkout of a release, after npm ci> <folder> [state...]');
  process.exit(1);
}

/** One step or stored row on each line. */
function format({ steps, dump, ...rest }: Fixture): string {
  const list = (items: unknown[]) => `[\n${items.map((item) => `  ${JSON.stringify(item)}`).join(',\n')}\n]`;
  return `${JSON.stringify(rest).slice(0, -1)},\n"steps":${list(steps)},\n"dump":${list(dump)}}\n`;
}

const wanted = Object.entries(STATES)
  .filter(([name]) => only.length === 0 || only.includes(name))
  .flatMap(([name, state]) =>
    (['sqlite', 'redis'] as const).map((engine) => ({ engine, state, path: join(folder, `${name}.${engine}.json`) })),
  )
  .filter(({ path }) => !existsSync(path));

async function work(): Promise<void> {
  for (let next = wanted.shift(); next; next = wanted.shift()) {
    try {
      writeFileSync(next.path, format(await record(resolve(checkout), next.engine, next.state)));
      console.log(next.path);
    } catch (error) {
      console.error(`Could not make ${next.path}:`, error);
      process.exitCode = 1;
    }
  }
}

mkdirSync(folder, { recursive: true });
await Promise.all(Array.from({ length: AT_ONCE }, work));
