import { setTimeout as sleep } from 'node:timers/promises';
import type { GoogleSandbox } from '../../src/sandbox/google/index.js';
import type { SlackSandbox } from '../../src/sandbox/slack/index.js';

/** Counts by name. */
export class Tally extends Map<string, number> {
  add(name: string): void {
    this.set(name, this.of(name) + 1);
  }

  of(name: string): number {
    return this.get(name) ?? 0;
  }
}

/** What the parts of one run share. */
export interface Stage {
  slack: SlackSandbox;
  google: GoogleSandbox;
  /** What was injected. */
  faults: Tally;
  /** What people and Arc did. */
  work: Tally;
}

/** The first truthy result, or undefined once the time is up. */
export async function eventually<T>(read: () => T, withinMs: number): Promise<T | undefined> {
  for (const deadline = Date.now() + withinMs; Date.now() < deadline; await sleep(100)) {
    const result = read();
    if (result) return result;
  }
  return undefined;
}
