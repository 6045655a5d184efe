import type { Command } from 'commander';
import { keepHeapSmall } from '../../process/heap.js';
import { PACKAGE } from '../../process/version.js';
import type { Bot } from '../bot.js';
import { findAppFile, parseConfig } from '../config.js';
import { exitAfter, isAboutSetup, onSignal } from './ending.js';

async function start(): Promise<void> {
  let bot: Bot | undefined;
  let isReloadOwed = false;
  function reload(): void {
    isReloadOwed = !bot;
    // An arc.yml may have been put there since the start.
    findAppFile('.', process.env);
    bot?.reload(process.env);
  }
  process.on('SIGHUP', reload);
  keepHeapSmall();
  const [{ LogOutput }, { Metrics }] = await Promise.all([
    import('../../process/log-output.js'),
    import('../../process/metrics.js'),
  ]);
  const metrics = new Metrics();
  const output = new LogOutput('info', process.stdout, metrics);
  const { log } = output;
  log.info({ version: PACKAGE.version, node: process.version, pid: process.pid }, 'arc-slack is starting');
  const config = parseConfig(process.env);
  log.level = config.LOG_LEVEL;
  const { createBot } = await import('../bot.js');
  // One thread's fault must not take down the others.
  process.on('unhandledRejection', (error) => log.error({ err: error }, 'unhandled rejection'));
  const created = createBot(config, { log, metrics, onDeaf: end });
  bot = created;
  if (isReloadOwed) reload();
  let isEnding = false;
  function end(error?: unknown): void {
    if (isEnding) return;
    isEnding = true;
    if (error) console.error(isAboutSetup(error) ? error.message : error);
    const stopping = created.stop().finally(() => output.flush());
    exitAfter(stopping, error ? 1 : 0);
  }
  onSignal(() => end());
  await created.start().catch(end);
}

export function addStart(program: Command): void {
  program.command('start').description('run the bot').action(start);
}
