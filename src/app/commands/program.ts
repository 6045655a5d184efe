import { Command } from 'commander';
import { addBackup } from './backup.js';
import { addDemo } from './demo.js';
import { addDoctor } from './doctor.js';
import { isAboutSetup } from './ending.js';
import { addForgetSignIns } from './forget-sign-ins.js';
import { addManifest } from './manifest.js';
import { addStart } from './start.js';
import { findAppFile, loadEnvFile } from '../config.js';
import { PACKAGE } from '../../process/version.js';

const program = new Command('arc-slack').description(PACKAGE.description).version(PACKAGE.version);
program.addHelpText(
  'after',
  '\nSettings come from the environment, or from .env in the working folder. Rules for each app come from arc.yml.',
);
// Each command loads its modules only when it runs, so that none pays for another's start-up.
for (const add of [addStart, addDemo, addDoctor, addManifest, addBackup, addForgetSignIns]) add(program);

try {
  loadEnvFile('.env', process.env);
  findAppFile('.', process.env);
  await program.parseAsync();
} catch (error) {
  if (!isAboutSetup(error)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
