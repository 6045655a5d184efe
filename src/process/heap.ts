import { setFlagsFromString } from 'node:v8';

/**
 * On a machine with much memory, V8 lets the heap grow to four times what is alive before it collects. A busy bot
 * then holds far more garbage than data. An operator's own flag on Node's command line stands.
 */
export function keepHeapSmall(): void {
  if (!process.execArgv.some((flag) => /^--heap[-_]growing[-_]percent/.test(flag)))
    setFlagsFromString('--heap-growing-percent=100');
}
