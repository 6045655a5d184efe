#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { loadEnvFile, parseConfig, parsePort, SetupError } from './config.js';
import { createLog } from './log.js';
import { StoreSetupError } from './store/errors.js';
import { within } from './wait.js';

/** Cloud Run and Docker kill a process ten seconds after SIGTERM. */
const SHUTDOWN_MS = 8_500;

function stopOnSignal(running: { stop(): Promise<void> }): void {
  const stop = (): void => void within(SHUTDOWN_MS, running.stop()).finally(() => process.exit(0));
  process.once('SIGTERM', stop).once('SIGINT', stop);
}

// Each command loads only its own modules, so that none pays for another's start-up.
async function start(): Promise<void> {
  const config = parseConfig(process.env);
  const log = createLog(config.LOG_LEVEL);
  // One thread's fault must not take down the others.
  process.on('unhandledRejection', (error) => log.error({ err: error }, 'unhandled rejection'));
  const { startBot } = await import('./bot.js');
  stopOnSignal(await startBot(config, { log }));
}

async function demo({ poll }: { poll?: boolean }): Promise<void> {
  const { startDemo } = await import('./demo.js');
  const running = await startDemo(parsePort(process.env), poll ? 'poll' : 'stream');
  stopOnSignal(running);
  console.log(
    `The demo is at ${running.url}\nIt runs the real bot on a local Slack and a scripted Arc. Ctrl+C ends it.`,
  );
}

async function doctor({ live }: { live?: string }): Promise<void> {
  const { runDoctor } = await import('./doctor/doctor.js');
  process.exitCode = (await runDoctor(process.env, live, console.log)) ? 0 : 1;
}

async function manifest(options: { url?: string; agent: boolean }): Promise<void> {
  const [{ buildManifest }, { stringify }] = await Promise.all([import('./slack/manifest.js'), import('yaml')]);
  process.stdout.write(stringify(buildManifest(options)));
}

const about: { version: string; description: string } = JSON.parse(
  readFileSync(new URL('../package.json', import.meta.url), 'utf8'),
);
const program = new Command('arc-slack').description(about.description).version(about.version);
program.addHelpText('after', '\nSettings come from the environment, or from .env in the working folder.');
program.command('start').description('run the bot').action(start);
program
  .command('demo')
  .description('run the bot on a local Slack and a scripted Arc, with a page to try it')
  .option('--poll', 'talk to Arc as ARC_TRANSPORT=poll does')
  .action(demo);
program
  .command('doctor')
  .description('check the settings, Slack, Google and the store, and print the fix for each failure')
  .option(
    '--live <channel>',
    'also run one real read-only turn in this channel, and report which optional features work',
  )
  .action(doctor);
program
  .command('manifest')
  .description('print the Slack app manifest')
  .option('--url <address>', "for HTTP mode: the bot's public address")
  .option('--no-agent', "for workspaces without Slack's agent features")
  .action(manifest);

try {
  loadEnvFile('.env', process.env);
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof SetupError || error instanceof StoreSetupError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
