import type { Command } from 'commander';
import { createLog } from '../../process/log.js';
import { parseConfig } from '../config.js';

async function forget(): Promise<void> {
  const config = parseConfig(process.env);
  const { forgetSignIns } = await import('../identities.js');
  const count = await forgetSignIns(config, createLog(config.LOG_LEVEL));
  console.log(`Sign-ins that ARC_SECRET_KEY does not open, now deleted: ${count}`);
}

export function addForgetSignIns(program: Command): void {
  program
    .command('forget-sign-ins')
    .description('after a lost ARC_SECRET_KEY: delete the sign-ins that no key opens')
    .action(forget);
}
