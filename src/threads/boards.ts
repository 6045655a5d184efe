import type { Store } from '../store/store.js';

// What threads tell the rest of the bot about themselves: lists that any replica can read.

export interface ThreadCard {
  channel: string;
  root: string;
  app: string;
  session: string;
  title: string;
  at: number;
}

export interface ApprovalCard extends ThreadCard {
  askers: string[];
  /** In a public channel, so it may be shown to editors who are not in the thread. */
  isPublic: boolean;
  guardsAction: boolean;
}

/** A turn that called a tool which can change the app. */
export interface Changer {
  channel: string;
  root: string;
  touched: string[];
  endedAt?: number;
}

/** The thread that a session belongs to. */
export interface SessionOwner {
  channel: string;
  root: string;
  starter: string;
}

export const APPROVALS = 'approvals';
export const threadsOf = (user: string): string => `threads:${user}`;
export const runningOf = (user: string): string => `running:${user}`;
export const changersOf = (app: string): string => `changers:${app}`;
export const ownerKey = (session: string): string => `session:${session}`;
export const bindingKey = (channel: string): string => `binding:${channel}`;

export async function readBoard<T>(store: Store, board: string, limit: number): Promise<(T & { lane: string })[]> {
  return (await store.boards.list(board, limit)).map(({ id, value }) => ({ ...(value as T), lane: id }));
}
