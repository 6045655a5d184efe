import { spawn, type ChildProcess } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const START_ATTEMPTS = 5;

export interface Launch {
  cli: string;
  /** An empty folder, so that no `.env` is found. */
  cwd: string;
  logFile: string;
  env(): Record<string, string | undefined>;
}

/** One process of the built bot, and the supervisor that starts it again. */
export class Replica {
  /** Set while it is ready. */
  port?: number;
  readyAt = 0;
  /** Exits after being ready that nobody asked for, and rejections that nothing handled. */
  readonly crashes: string[] = [];
  #child?: ChildProcess;
  #exited: Promise<unknown> = Promise.resolve();

  constructor(private readonly launch: Launch) {}

  /** A fault in its first calls to Slack ends a start, as it would under any supervisor. */
  async start(): Promise<void> {
    for (let attempt = 0; attempt < START_ATTEMPTS; attempt++) if (await this.#spawn()) return;
    throw new Error(`The bot does not start. See ${this.launch.logFile}`);
  }

  /** Resolves to how long the exit took. */
  async end(signal: 'SIGKILL' | 'SIGTERM'): Promise<number> {
    const sentAt = Date.now();
    this.port = undefined;
    this.signal(signal);
    await this.#exited;
    return Date.now() - sentAt;
  }

  signal(signal: NodeJS.Signals): void {
    this.#log(JSON.stringify({ time: new Date(), signal }));
    this.#child?.kill(signal);
  }

  #log(line: string): void {
    appendFileSync(this.launch.logFile, `${line}\n`);
  }

  #spawn(): Promise<boolean> {
    const { cli, cwd } = this.launch;
    const child = spawn(process.execPath, [cli, 'start'], { cwd, env: this.launch.env() });
    const kill = (): void => void child.kill('SIGKILL');
    process.once('exit', kill);
    this.#child = child;
    this.#exited = new Promise((resolve) => child.once('close', resolve));
    createInterface(child.stderr).on('line', (line) => this.#log(line));
    return new Promise((resolve) => {
      createInterface(child.stdout).on('line', (line) => {
        this.#log(line);
        if (line.includes('"unhandled rejection"')) this.crashes.push(line);
        if (!line.includes('"message":"ready"') || child.killed) return;
        this.port = JSON.parse(line).port;
        this.readyAt = Date.now();
        resolve(true);
      });
      child.once('close', (code, signal) => {
        process.off('exit', kill);
        if (this.port) this.crashes.push(`a process ended by itself (${code ?? signal})`);
        this.port = undefined;
        resolve(false);
      });
    });
  }
}
