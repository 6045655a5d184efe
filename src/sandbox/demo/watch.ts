import type { WebSocket } from 'ws';
import type { SlackSandbox } from '../slack/index.js';
import type { PageState } from './protocol.js';

const FRAME_MS = 40;

/**
 * Sends a tab its state, at once and after each change. It takes a WebSocket because a browser allows a host only six
 * HTTP connections for all its tabs, and an answer that never ends would use up one of them.
 */
export function watch(slack: SlackSandbox, socket: WebSocket, state: () => PageState): void {
  let timer: NodeJS.Timeout | undefined;
  const push = (): void => {
    timer = undefined;
    // A tab that has stopped reading gets the latest state later, not every state.
    if (socket.bufferedAmount > 0) schedule();
    else socket.send(JSON.stringify(state()));
  };
  const schedule = (): void => {
    timer ??= setTimeout(push, FRAME_MS);
  };
  slack.events.on('change', schedule);
  socket.on('error', () => socket.terminate());
  socket.on('close', () => {
    clearTimeout(timer);
    slack.events.off('change', schedule);
  });
  push();
}
