import { useEffect, useState } from 'react';
import type { PageState } from '../demo/protocol.js';
import type { MessageRef } from '../slack/types.js';

export function useLiveState(user: string, thread: MessageRef | undefined): { state?: PageState; online: boolean } {
  const [state, setState] = useState<PageState>();
  const [online, setOnline] = useState(true);
  const query = new URLSearchParams({ user, channel: thread?.channel ?? '', ts: thread?.ts ?? '' }).toString();

  useEffect(() => {
    const source = new EventSource(`/state?${query}`);
    source.addEventListener('error', () => setOnline(false));
    source.addEventListener('message', (event: MessageEvent<string>) => {
      setOnline(true);
      setState(JSON.parse(event.data) as PageState);
    });
    return () => source.close();
  }, [query]);

  return { state, online };
}
