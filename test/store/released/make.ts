// Makes the fixtures of a release's format by running it: npm run fixtures -- <built checkout> [state...]
// A fixture that exists is never rewritten.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ENGINES, pathOf, type Fixture, type Format } from './fixture.js';
import { record } from './recording.js';
import { STATES, statesOf } from './states/index.js';

/** The states mostly wait, so a few can share a core. */
const AT_ONCE = 4;

function fail(why: string): never {
  console.error(why);
  process.exit(1);
}

const [checkout, ...only] = process.argv.slice(2);
if (!checkout || !existsSync(resolve(checkout, 'dist/cli.js')))
  fail('Usage: npm run fixtures -- <checkout of a release, after npm ci> [state...]');
const format: Format = (await import(pathToFileURL(resolve(checkout, 'dist/store/store.js')).href)).FORMAT_VERSION;
const names = statesOf(format);
if (names.length === 0) fail(`No state says what a store of format ${format} holds.`);
const unknown = only.find((name) => !names.some((each) => each === name));
if (unknown) fail(`Format ${format} has no state ${unknown}. It has: ${names.join(', ')}`);

/** One step or stored row on each line. */
function print({ steps, dump, ...rest }: Fixture): string {
  const list = (items: unknown[]) => `[\n${items.map((item) => `  ${JSON.stringify(item)}`).join(',\n')}\n]`;
  return `${JSON.stringify(rest).slice(0, -1)},\n"steps":${list(steps)},\n"dump":${list(dump)}}\n`;
}

const wanted = names
  .filter((name) => only.length === 0 || only.includes(name))
  .flatMap((name) => ENGINES.map((engine) => ({ engine, state: STATES[name], path: pathOf(format, name, engine) })))
  .filter(({ path }) => !existsSync(path));

async function work(): Promise<void> {
  for (let next = wanted.shift(); next; next = wanted.shift()) {
    try {
      mkdirSync(dirname(next.path), { recursive: true });
      writeFileSync(next.path, print(await record(resolve(checkout), format, next.engine, next.state)));
      console.log(next.path);
    } catch (error) {
      console.error(`Could not make ${next.path}:`, error);
      process.exitCode = 1;
    }
  }
}

await Promise.all(Array.from({ length: AT_ONCE }, work));
