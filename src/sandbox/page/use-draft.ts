import { useSyncExternalStore } from 'react';

interface Draft {
  text: string;
  files: File[];
}

const drafts = new Map<string, Draft>();
const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function read(key: string): Draft {
  const draft = drafts.get(key) ?? { text: sessionStorage.getItem(key) ?? '', files: [] };
  drafts.set(key, draft);
  return draft;
}

/** What is written but not sent. It outlives its pane, and its text also outlives a reload. */
export function useDraft(key: string): [Draft, (change: (present: Draft) => Partial<Draft>) => void] {
  const update = (change: (present: Draft) => Partial<Draft>): void => {
    const next = { ...read(key), ...change(read(key)) };
    drafts.set(key, next);
    for (const listener of listeners) listener();
    sessionStorage.setItem(key, next.text);
  };
  return [useSyncExternalStore(subscribe, () => read(key)), update];
}
