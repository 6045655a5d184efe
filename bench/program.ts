import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const PROGRAMS = {
  'arc-slack': ['../dist/cli.js', 'start'],
  Bolt: ['peers/bolt.js'],
  'Chat SDK': ['peers/chat-sdk.js'],
} as const;

export type Subject = keyof typeof PROGRAMS;

export interface Usage {
  cpuMs: number;
  residentMb: number;
  heapMb: number;
  peakMb: number;
}

/** The bot or a peer as a process of its own, in an empty folder and with no settings but those given. */
export class Program {
  readonly #folder = mkdtempSync(join(tmpdir(), 'arc-slack-bench-'));
  readonly #child: ChildProcess;
  readonly #ended: Promise<unknown>;
  #complaints = '';

  constructor(
    private readonly subject: Subject,
    env: Record<string, string>,
  ) {
    const [path, ...args] = PROGRAMS[subject];
    const profiles = process.env.BENCH_PROFILE_DIR;
    this.#child = fork(new URL(path, import.meta.url), args, {
      cwd: this.#folder,
      env,
      execArgv: [
        `--import=${new URL('probe.js', import.meta.url).href}`,
        ...(profiles ? ['--cpu-prof', `--cpu-prof-dir=${profiles}`] : []),
      ],
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    this.#child.stderr?.on('data', (data: Buffer) => {
      this.#complaints = (this.#complaints + data.toString()).slice(-2_000);
    });
    this.#ended = once(this.#child, 'close');
  }

  assertRunning(): void {
    if (!this.#child.connected) throw new Error(`${this.subject} ended early:\n${this.#complaints}`);
  }

  /** With `collect`, after a full garbage collection. */
  async usage(collect = false): Promise<Usage> {
    this.assertRunning();
    this.#child.send({ collect });
    const [usage] = await once(this.#child, 'message');
    return usage;
  }

  async stop(): Promise<void> {
    this.#child.kill();
    await this.#ended;
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
