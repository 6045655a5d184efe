import { createInterface } from 'node:readline';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Whoever runs doctor. */
export interface Terminal {
  /** The line that they type. Empty at the end of input. */
  ask(question: string): Promise<string>;
  say(line: string): void;
  /** Has Ctrl+C call `listener` and not end the process. Returns the function that ends this. */
  onInterrupt(listener: () => void): () => void;
}

export const PROCESS_TERMINAL: Terminal = {
  async ask(question) {
    process.stdout.write(question);
    const lines = createInterface({ input: process.stdin });
    const first = await lines[Symbol.asyncIterator]().next();
    lines.close();
    if (first.done || !process.stdin.isTTY) process.stdout.write('\n');
    return first.done ? '' : first.value;
  },
  say: (line) => console.log(line),
  onInterrupt(listener) {
    for (const signal of SIGNALS) process.on(signal, listener);
    return () => SIGNALS.forEach((signal) => process.off(signal, listener));
  },
};
