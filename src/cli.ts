#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { findAppFile, isPersonal, loadEnvFile, parseConfig, parsePort } from './app/config.js';
import { SetupError } from './process/setup-error.js';
import { keepHeapSmall } from './process/heap.js';
import { createLog } from './process/log.js';
import { StoreSetupError } from './store/errors.js';
import { within } from './process/wait.js';

/** Cloud Run and Docker kill a process ten seconds after SIGTERM. */
const SHUTDOWN_MS = 8_500;

/** Ends the process outright: a handle that some library left open would keep it alive and deaf. */
function exitAfter(stopping: Promise<void>, code: number): void {
  void within(SHUTDOWN_MS, stopping).finally(() => process.exit(code));
}

function onSignal(stop: () => void): void {
  process.once('SIGTERM', stop).once('SIGINT', stop);
}

function isAboutSetup(error: unknown): error is Error {
  return error instanceof SetupError || error instanceof StoreSetupError;
}

// Each command loads only its own modules, so that none pays for another's start-up.
async function start(): Promise<void> {
  keepHeapSmall();
  const config = parseConfig(process.env);
  const [{ createBot }, { LogOutput }, { Metrics }] = await Promise.all([
    import('./app/bot.js'),
    import('./process/log-output.js'),
    import('./process/metrics.js'),
  ]);
  const metrics = new Metrics();
  const output = new LogOutput(config.LOG_LEVEL, process.stdout, metrics);
  const { log } = output;
  // One thread's fault must not take down the others.
  process.on('unhandledRejection', (error) => log.error({ err: error }, 'unhandled rejection'));
  const bot = createBot(config, { log, metrics, onDeaf: end });
  let isEnding = false;
  function end(error?: unknown): void {
    if (isEnding) return;
    isEnding = true;
    if (error) console.error(isAboutSetup(error) ? error.message : error);
    const stopping = bot.stop().finally(() => output.flush());
    exitAfter(stopping, error ? 1 : 0);
  }
  onSignal(() => end());
  await bot.start().catch(end);
}

async function demo({ poll, personal }: { poll?: boolean; personal?: boolean }): Promise<void> {
  const { startDemo } = await import('./app/demo.js');
  const running = await startDemo(parsePort(process.env), poll ? 'poll' : 'stream', personal);
  onSignal(() => exitAfter(running.stop(), 0));
  console.log(
    `The demo is at ${running.url}\nIt runs the real bot on a local Slack and a scripted Arc. Ctrl+C ends it.` +
      (personal ? '\nAsk Arc something as Editor or Member to sign in. Lead is signed in already.' : ''),
  );
}

async function doctor({ live }: { live?: string }): Promise<void> {
  const { runDoctor } = await import('./app/doctor/doctor.js');
  process.exitCode = (await runDoctor(process.env, live, console.log)) ? 0 : 1;
}

async function forget(): Promise<void> {
  const config = parseConfig(process.env);
  const { forgetSignIns } = await import('./app/identities.js');
  const count = await forgetSignIns(config, createLog(config.LOG_LEVEL));
  console.log(`Sign-ins that ARC_SECRET_KEY does not open, now deleted: ${count}`);
}

async function manifest(options: { url?: string; agent: boolean; personal?: boolean }): Promise<void> {
  const [{ buildManifest }, { stringify }] = await Promise.all([import('./slack/manifest.js'), import('yaml')]);
  process.stdout.write(stringify(buildManifest({ ...options, personal: options.personal ?? isPersonal(process.env) })));
}

const about: { version: string; description: string } = JSON.parse(
  readFileSync(new URL('../package.json', import.meta.url), 'utf8'),
);
const program = new Command('arc-slack').description(about.description).version(about.version);
program.addHelpText(
  'after',
  '\nSettings come from the environment, or from .env in the working folder. Rules for each app come from arc.yml.',
);
program.command('start').description('run the bot').action(start);
program
  .command('demo')
  .description('run the bot on a local Slack and a scripted Arc, with a page to try it')
  .option('--poll', 'talk to Arc as ARC_TRANSPORT=poll does')
  .option('--personal', 'have everybody sign in, as ARC_IDENTITY=personal does')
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
  .option('--personal', 'for ARC_IDENTITY=personal, if that is not yet set')
  .action(manifest);
program
  .command('forget-sign-ins')
  .description('after a lost ARC_SECRET_KEY: delete the sign-ins that no key opens')
  .action(forget);

try {
  loadEnvFile('.env', process.env);
  findAppFile('.', process.env);
  await program.parseAsync();
} catch (error) {
  if (!isAboutSetup(error)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
