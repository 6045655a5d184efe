import type { Writable } from 'node:stream';
import { createLog, type Log } from './log.js';
import type { Metrics } from './metrics.js';
import { within } from './wait.js';

/** How much may wait for a slow reader before a line is dropped. Other lines give way to audit records. */
const MOST_WAITING_CHARS = { other: 2 ** 20, audit: 4 * 2 ** 20 };
const FLUSH_MS = 1_000;

type Kind = keyof typeof MOST_WAITING_CHARS;

/**
 * The log on a stream that may fail or stall: a full disk, or a pipe that is closed or not read. Lines that it cannot
 * take are dropped and counted. Pino's own destination would retry them for ever, and hold up the whole process.
 */
export class LogOutput {
  readonly log: Log;
  readonly #lost: Record<Kind, number> = { other: 0, audit: 0 };
  /** When the losses began that the log has not yet told of. */
  #untoldSince: string | undefined;
  /** A disk that fills up keeps the first part of a line. */
  #mayBeMidLine = false;

  constructor(
    level: string,
    private readonly stream: Writable,
    private readonly metrics: Metrics,
  ) {
    // Each write hears of its own failure. With no listener, one would also end the process.
    stream.on('error', () => undefined);
    for (const kind of Object.keys(this.#lost)) metrics.lostLogLines.inc({ kind }, 0);
    this.log = createLog(level, { write: (line) => this.#write(line) });
  }

  /** Gives a slow reader a moment to take the last lines. */
  async flush(): Promise<void> {
    if (this.stream.writableLength > 0) await within(FLUSH_MS, new Promise((done) => this.stream.write('', done)));
  }

  #write(line: string): void {
    // Inside a JSON string these quotes would be escaped.
    const kind = line.includes('"audit":{') ? 'audit' : 'other';
    if (this.stream.writableLength + line.length > MOST_WAITING_CHARS[kind]) return this.#lose(kind);
    const text = this.#mayBeMidLine ? `\n${line}` : line;
    this.#mayBeMidLine = false;
    this.stream.write(text, (error) => {
      if (!error) return this.#tellOfLosses();
      this.#mayBeMidLine = true;
      this.#lose(kind);
    });
  }

  #lose(kind: Kind): void {
    this.#lost[kind]++;
    this.#untoldSince ??= new Date().toISOString();
    this.metrics.lostLogLines.inc({ kind });
  }

  /** Whoever reads the audit record must see that it has a gap, whatever LOG_LEVEL is. */
  #tellOfLosses(): void {
    const since = this.#untoldSince;
    if (!since || this.stream.writableLength > 0) return;
    this.#untoldSince = undefined;
    this.log.child({}, { level: 'error' }).error({ since, lostSinceStart: this.#lost }, 'log lines were lost');
  }
}
