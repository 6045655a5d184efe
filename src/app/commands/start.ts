import type { Command } from 'commander';
import { keepHeapSmall } from '../../process/heap.js';
import { parseConfig } from '../config.js';
import { exitAfter, isAboutSetup, onSignal } from './ending.js';

async function start(): Promise<void> {
  keepHeapSmall();
  const config = parseConfig(process.env);
  const [{ createBot }, { LogOutput }, { Metrics }] = await Promise.all([
    import('../bot.js'),
    import('../../process/log-output.js'),
    import('../../process/metrics.js'),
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

export function addStart(program: Command): void {
  program.command('start').description('run the bot').action(start);
}
