import { SetupError } from '../../process/setup-error.js';
import { within } from '../../process/wait.js';
import { StoreSetupError } from '../../store/errors.js';

/** Cloud Run and Docker kill a process ten seconds after SIGTERM. */
const SHUTDOWN_MS = 8_500;

/** Ends the process outright: a handle that some library left open would keep it alive and deaf. */
export function exitAfter(stopping: Promise<void>, code: number): void {
  void within(SHUTDOWN_MS, stopping).finally(() => process.exit(code));
}

export function onSignal(stop: () => void): void {
  process.once('SIGTERM', stop).once('SIGINT', stop);
}

export function isAboutSetup(error: unknown): error is Error {
  return error instanceof SetupError || error instanceof StoreSetupError;
}
