import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { openStore } from '../../src/store/open.js';
import type { Lease, Store } from '../../src/store/store.js';

/** A place where stores are opened, all of which close when the test ends. */
export interface Site {
  dataDir: string;
  redisUrl: string | undefined;
  errors: unknown[];
  open(): Promise<Store>;
}

export function createSite(redisUrl?: string): Site {
  const root = mkdtempSync(join(tmpdir(), 'arc-slack-store-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const dataDir = join(root, 'data');
  const errors: unknown[] = [];
  async function open(): Promise<Store> {
    const store = await openStore({ dataDir, redisUrl, onError: (error) => errors.push(error) });
    onTestFinished(() => store.close());
    return store;
  }
  return { dataDir, redisUrl, errors, open };
}

/** A drain that removes the entries it finds at its start. */
export function emptyInto(store: Store, ids: string[]): (lease: Lease) => Promise<void> {
  return async (lease) => {
    for (const { id } of await store.inbox.list(lease.lane)) {
      await lease.remove(id);
      ids.push(id);
    }
  };
}

/** Works with drains that last until they are aborted, and collects their leases. */
export async function holdLeases(store: Store): Promise<Lease[]> {
  const leases: Lease[] = [];
  await store.work(async (lease) => {
    leases.push(lease);
    await once(lease.signal, 'abort');
  });
  return leases;
}

/** The same, once the store holds one lane, named `lane`. */
export async function holdLane(store: Store): Promise<Lease[]> {
  const leases = await holdLeases(store);
  await store.inbox.add('lane', 'a', 1);
  await expect.poll(() => leases).toHaveLength(1);
  return leases;
}

export interface Owner {
  pid: number | undefined;
  reports: unknown[];
  signal(name: NodeJS.Signals): void;
  kill(): Promise<void>;
}

/** Starts another process, and resolves once it holds `lane` and has emptied it. */
export async function spawnOwner(site: Site, lane: string): Promise<Owner> {
  const child = fork(new URL('owner-process.ts', import.meta.url), [lane, site.dataDir, site.redisUrl ?? ''], {
    execArgv: ['--import', 'tsx'],
  });
  const exited = once(child, 'exit');
  const reports: unknown[] = [];
  child.on('message', (report) => reports.push(report));
  async function kill(): Promise<void> {
    child.kill('SIGKILL');
    await exited;
  }
  onTestFinished(kill);
  await expect.poll(() => reports, { timeout: 25_000 }).toContain('holding');
  return { pid: child.pid, reports, signal: (name) => void child.kill(name), kill };
}
