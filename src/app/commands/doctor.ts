import type { Command } from 'commander';
import type { DoctorOptions } from '../doctor/doctor.js';

async function doctor(options: DoctorOptions): Promise<void> {
  const { runDoctor } = await import('../doctor/doctor.js');
  process.exitCode = (await runDoctor(process.env, options, console.log)) ? 0 : 1;
}

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .description('check the settings, Slack, Google and the store, and print the fix for each failure')
    .option('--verbose', 'print every check, and what cannot be checked')
    .option(
      '--live <channel>',
      'also run one real read-only turn in this channel, and report which optional features work',
    )
    .option(
      '--writes [app]',
      'with --live: after asking, rehearse an edit, an Undo and the lock on an app that has no deployment',
    )
    .option('--report [file]', 'also write a file for a bug report, with no token, message, address or name')
    .action(doctor);
}
