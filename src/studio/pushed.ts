import { isPushedFromGit } from '../google/git.js';
import type { App } from './app.js';

/** In units of `optionalReadMs`. */
const WAIT = 0.25;

/** Whether the app is pushed from Git. A receipt waits for this only briefly, and a failure is an answer too. */
export async function readPushed({ lane, name, principal, timing }: App): Promise<boolean | 'unknown'> {
  const signal = AbortSignal.any([lane.signal, AbortSignal.timeout(Math.ceil(WAIT * timing.optionalReadMs))]);
  try {
    return isPushedFromGit((await lane.google(principal).lock.read(name, signal)).metadata);
  } catch (error) {
    lane.signal.throwIfAborted();
    lane.log.warn({ err: error }, "the app's metadata could not be read");
    return 'unknown';
  }
}
