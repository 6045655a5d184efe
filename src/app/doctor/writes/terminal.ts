import { createInterface } from 'node:readline';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** npm and npx pass on a Ctrl+C that the process has had from the terminal already. */
const ECHO_MS = 1_000;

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
    let lastAt = -Infinity;
    function hear(): void {
      if (performance.now() - lastAt < ECHO_MS) return;
      lastAt = performance.now();
      listener();
    }
    for (const signal of SIGNALS) process.on(signal, hear);
    return () => SIGNALS.forEach((signal) => process.off(signal, hear));
  },
};
