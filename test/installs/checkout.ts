import { execFile } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** A user's shell has neither this project's tools on its PATH, nor what `npm run` and Vitest have added. */
export const userEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(NODE_ENV$|npm_(package_|lifecycle_|config_(\w*prefix|allow_scripts|loglevel)$))/.test(name),
    ),
  ),
  PATH: process.env.PATH!.replaceAll(/[^:]*node_modules[^:]*:/g, ''),
  npm_config_audit: 'false',
  npm_config_prefer_offline: 'true',
  npm_config_update_notifier: 'false',
};

/** npm 11 lists the install scripts of a global install from git, whatever the package says. These two are known. */
const SCRIPTS_NOTICE = /^npm warn install-scripts( 2 packages .*| +(msgpackr-extract|arc-slack)@.*| Run .*)?$/gm;

/** Resolves to what the command printed. Rejects if it fails, or if npm warns. */
export async function sh(command: string, cwd: string, env = {}) {
  const { stdout, stderr } = await promisify(execFile)('sh', ['-ec', command], { cwd, env: { ...userEnv, ...env } });
  const unexpected = command.includes(' git+') ? stderr.replaceAll(SCRIPTS_NOTICE, '') : stderr;
  // A setting that npm does not know is the machine's own.
  if (/^npm warn (?!Unknown (env|user|global) config)/im.test(unexpected))
    throw new Error(`${command} warned:\n${stderr}`);
  return stdout.trim();
}

/** Makes a repository of the working tree, so that what is not yet committed is tried too. */
export async function snapshot(repository: string) {
  const files = await sh('git ls-files -z --cached --others --exclude-standard', '.');
  for (const file of files.split('\0').filter(existsSync)) cpSync(file, join(repository, file));
  const settings = '-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false';
  await sh(`git init -q && git add -A && git ${settings} commit -qm Snapshot`, repository);
}
