import { useEffect, useState } from 'react';
import type { PageState } from '../demo/protocol.js';
import type { MessageRef } from '../slack/types.js';

const RECONNECT_MS = 1000;

export function useLiveState(user: string, thread: MessageRef | undefined): { state?: PageState; online: boolean } {
  const [state, setState] = useState<PageState>();
  const [online, setOnline] = useState(true);
  const query = new URLSearchParams({ user, channel: thread?.channel ?? '', ts: thread?.ts ?? '' }).toString();

  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    let socket: WebSocket;
    let timer: number | undefined;
    function receive({ data }: MessageEvent<string>): void {
      setOnline(true);
      setState(JSON.parse(data) as PageState);
    }
    function retry(): void {
      setOnline(false);
      timer = window.setTimeout(connect, RECONNECT_MS);
    }
    function connect(): void {
      socket = new WebSocket(`ws://${location.host}/state?${query}`);
      socket.addEventListener('message', receive, { signal });
      socket.addEventListener('close', retry, { signal });
    }
    connect();
    return () => {
      leaving.abort();
      clearTimeout(timer);
      socket.close();
    };
  }, [query]);

  return { state, online };
}
