import type { AppPatch, AppState } from '../../../google/app-lock.js';
import { GoogleError, hasStatus } from '../../../google/error.js';
import type { Permit } from '../../../google/permit.js';
import { sleep } from '../../../process/wait.js';
import type { Run } from './run.js';

const MOST_TRIES = 3;

/** Whether a write that failed may still have taken effect. If so, the clean-up waits for it. */
export function mayHaveLanded({ traces }: Run, error: unknown): boolean {
  const isInDoubt = !(error instanceof GoogleError) || error.outcome === 'unknown';
  traces.isInDoubt ||= isInDoubt;
  return isInDoubt;
}

interface Patched {
  isDone: boolean;
  /** Unset where Google answered well and did nothing. */
  error?: unknown;
}

/**
 * Patches the app's own fields until a fresh read needs no more. Each call carries that read's etag, so it overwrites
 * nobody. `onSent` hears of each call that Google did not refuse.
 */
export async function patchApp(
  run: Run,
  permit: Permit,
  patchOf: (state: AppState) => AppPatch | undefined | Promise<AppPatch | undefined>,
  onSent?: () => void,
): Promise<Patched> {
  const { google, app, signal, timing } = run;
  let error: unknown;
  for (let tries = 0; ; tries++) {
    const state = await google.lock.read(app, signal);
    const patch = await patchOf(state);
    if (!patch) return { isDone: true };
    const mayPass = !error || hasStatus(error, 'ABORTED') || (error instanceof GoogleError && error.passing);
    if (tries === MOST_TRIES || !mayPass) return { isDone: false, error };
    error = await google.lock.set(app, { ...patch, etag: state.etag }, permit, signal).catch((each: unknown) => each);
    if (!error || mayHaveLanded(run, error)) onSent?.();
    if (error) await sleep(timing.retryMs, signal);
  }
}
