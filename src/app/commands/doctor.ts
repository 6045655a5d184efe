import type { Command } from 'commander';

async function doctor({ live }: { live?: string }): Promise<void> {
  const { runDoctor } = await import('../doctor/doctor.js');
  process.exitCode = (await runDoctor(process.env, live, console.log)) ? 0 : 1;
}

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .description('check the settings, Slack, Google and the store, and print the fix for each failure')
    .option(
      '--live <channel>',
      'also run one real read-only turn in this channel, and report which optional features work',
    )
    .action(doctor);
}
