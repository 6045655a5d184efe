import { spawn, type ChildProcess } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Audited } from './accounting.js';

const FASTER_TIME = new URL('faster-time.js', import.meta.url).href;

export interface Launch {
  cli: string;
  /** A folder of its own, so that no `.env` is found. */
  cwd: string;
  logFile: string;
  env(): Record<string, string | undefined>;
}

/** One process of the built bot, and those that follow it in the same folder. */
export class Replica {
  /** Set while it is ready. */
  port?: number;
  readyAt = 0;
  isPaused = false;
  /** Exits after being ready that nobody asked for, and rejections that nothing handled. */
  readonly crashes: string[] = [];
  readonly audit: Audited[] = [];
  #child?: ChildProcess;
  #exited: Promise<unknown> = Promise.resolve();

  constructor(private readonly launch: Launch) {}

  get logFile(): string {
    return this.launch.logFile;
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
    this.isPaused = signal === 'SIGSTOP';
    this.#child?.kill(signal);
  }

  #log(line: string): void {
    appendFileSync(this.launch.logFile, `${line}\n`);
  }

  /** Resolves to whether it became ready. */
  start(): Promise<boolean> {
    const { cli, cwd } = this.launch;
    const child = spawn(process.execPath, ['--import', FASTER_TIME, cli, 'start'], { cwd, env: this.launch.env() });
    const kill = (): void => void child.kill('SIGKILL');
    process.once('exit', kill);
    this.#child = child;
    this.#exited = new Promise((resolve) => child.once('close', resolve));
    createInterface(child.stderr).on('line', (line) => this.#log(line));
    return new Promise((resolve) => {
      createInterface(child.stdout).on('line', (line) => {
        this.#log(line);
        if (line.includes('"unhandled rejection"')) this.crashes.push(line);
        if (line.includes('"audit":') && line.endsWith('}')) this.audit.push(JSON.parse(line).audit);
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
