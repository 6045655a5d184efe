import { useEffect, useRef } from 'react';
import type { PageState } from '../demo/protocol.js';
import type { MessageRef } from '../slack/types.js';

/** Reports a thread when the bot first shows a sign of life in it. A refused message thus opens no empty pane. */
export function useNewThread(state: PageState | undefined, onNew: (root: MessageRef) => void): void {
  const known = useRef<{ user: string; roots: Set<string> }>(undefined);

  useEffect(() => {
    if (!state) return;
    const roots = Object.values(state.channels)
      .flat()
      .filter((message) => message.replyCount > 0 || message.session);
    const before = known.current;
    known.current = { user: state.user, roots: new Set(roots.map((root) => root.ts)) };
    const fresh = before?.user === state.user && roots.findLast((root) => !before.roots.has(root.ts));
    if (fresh) onNew(fresh);
  }, [state, onNew]);
}
