import type { ServerResponse } from 'node:http';
import type { Json } from './wire.js';

/** One client's stream: server-sent events with `alt=sse`, else a JSON array that arrives piecemeal. */
export class Connection {
  /** Stays open, and is sent nothing more. */
  muted = false;
  #separator = '[';

  constructor(
    readonly response: ServerResponse,
    private readonly sse: boolean,
  ) {
    response.writeHead(200, { 'content-type': sse ? 'text/event-stream' : 'application/json; charset=UTF-8' });
  }

  send(event: Json): void {
    if (!this.muted) this.response.write(this.#frame(event) + (this.sse ? '\n' : ''));
  }

  /** The service puts no blank line after its last event. */
  end(last?: Json): void {
    if (!this.muted) this.response.end((last ? this.#frame(last) : '') + (this.sse ? '' : ']'));
  }

  /** An error after HTTP 200 can come outside any `data:` line. */
  endBare(error: Json): void {
    if (!this.sse) this.end(error);
    else if (!this.muted) this.response.end(`${JSON.stringify(error, null, 2)}\n`);
  }

  /** What was written still leaves, but the body never ends properly. */
  cut(): void {
    this.response.socket?.destroySoon();
  }

  #frame(event: Json): string {
    if (this.sse) return `data: ${JSON.stringify(event)}\n`;
    const framed = this.#separator + JSON.stringify(event);
    this.#separator = ',\r\n';
    return framed;
  }
}
