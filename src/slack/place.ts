/** A thread, or without `root` the channel itself. */
export interface Place {
  channel: string;
  root?: string;
}

export function isDm(channel: string): boolean {
  return channel.startsWith('D');
}
