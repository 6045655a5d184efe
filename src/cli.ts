#!/usr/bin/env node
import { Command } from 'commander';
import { addBackup } from './app/commands/backup.js';
import { addDemo } from './app/commands/demo.js';
import { addDoctor } from './app/commands/doctor.js';
import { isAboutSetup } from './app/commands/ending.js';
import { addForgetSignIns } from './app/commands/forget-sign-ins.js';
import { addManifest } from './app/commands/manifest.js';
import { addStart } from './app/commands/start.js';
import { findAppFile, loadEnvFile } from './app/config.js';
import { PACKAGE } from './process/version.js';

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
