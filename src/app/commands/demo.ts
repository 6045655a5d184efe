import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { SetupError } from '../../process/setup-error.js';
import { parsePort } from '../config.js';
import { exitAfter, onSignal } from './ending.js';

async function demo({ poll, personal }: { poll?: boolean; personal?: boolean }): Promise<void> {
  if (!existsSync(new URL('../../sandbox', import.meta.url)))
    throw new SetupError('The Docker image holds no demo. In a clone of the repository, run: npm ci && npm run demo');
  const { startDemo } = await import('../demo.js');
  const running = await startDemo(parsePort(process.env), poll ? 'poll' : 'stream', personal);
  onSignal(() => exitAfter(running.stop(), 0));
  console.log(
    `The demo is at ${running.url}\nIt runs the real bot on a local Slack and a scripted Arc. Ctrl+C ends it.` +
      (personal ? '\nAsk Arc something as Editor or Member to sign in. Lead is signed in already.' : ''),
  );
}

export function addDemo(program: Command): void {
  program
    .command('demo')
    .description('run the bot on a local Slack and a scripted Arc, with a page to try it')
    .option('--poll', 'talk to Arc as ARC_TRANSPORT=poll does')
    .option('--personal', 'have everybody sign in, as ARC_IDENTITY=personal does')
    .action(demo);
}
