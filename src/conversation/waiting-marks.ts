import type { Request } from './request.js';
import { Serial } from '../process/wait.js';
import type { Lane } from '../runtime/lane.js';

/** Puts the waiting mark on people's messages, and takes it off. */
export class WaitingMarks {
  // One after another, or a quick turn's removal could overtake the mark.
  readonly #changes = new Serial();

  constructor(private readonly lane: Lane) {}

  /** `ts` is the request's message, if it has one. */
  set(request: Request, ts: string | undefined, on: boolean): void {
    const { lane } = this;
    if (!ts || !!request.marked === on) return;
    request.marked = on;
    const changed = this.#changes.run(() => lane.services.chat.markWaiting(lane.place.channel, ts, on, lane.signal));
    lane.spawn('mark', () => changed);
  }
}
