// npm runs this to build the bot: after `npm ci`, before `npm pack`, and in its own clone of a git URL.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, rmSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

// The flags overrule what is inherited from the npm command that runs this script.
const HERE = ['--global=false', '--location=project', `--prefix=${process.cwd()}`, '--dry-run=false'];
const QUIETLY = ['--ignore-scripts', '--no-audit', '--no-fund'];
// npm 11 suggests --allow-scripts for a global install, and refuses it for any other.
delete process.env.npm_config_allow_scripts;

function npm(...args) {
  execFileSync(process.execPath, [process.env.npm_execpath, ...args], { stdio: 'inherit' });
}

/**
 * For a git URL, npm runs `npm install` in a temporary clone, then this script once more, and packs the result. Under
 * `npm install -g` that inner install inherits `-g`. So it installs no build tools, and it replaces the folder that the
 * package is about to be unpacked in with a link to the clone, which is then deleted. This puts a folder back.
 *
 * Dependencies that were unpacked there meanwhile would be lost. npm holds them back for a package that has
 * `bundleDependencies`, which is why package.json bundles one small library.
 */
function undoGlobalLink() {
  const { npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
  const folder = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  if (!existsSync(folder) || realpathSync(folder) !== realpathSync('.')) return;
  unlinkSync(folder);
  mkdirSync(folder);
}

const isInnerInstall = '_PACOTE_NO_PREPARE_' in process.env;
// Also in a fresh clone, with --omit=dev, and with NODE_ENV=production.
const lacksTools = !existsSync('node_modules/typescript');

if (isInnerInstall) undoGlobalLink();
if (lacksTools) npm('ci', '--include=dev', ...HERE, ...QUIETLY);
if (!isInnerInstall) {
  // What an earlier build left must not get into a package.
  rmSync('dist', { recursive: true, force: true });
  npm('run', 'build', ...HERE);
  if (lacksTools) npm('prune', '--omit=dev', ...HERE, ...QUIETLY);
}
