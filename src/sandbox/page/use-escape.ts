import { useEffect, useEffectEvent } from 'react';

/** What Escape can close, with the latest last. */
const open: (() => void)[] = [];

addEventListener('keydown', (event) => {
  if (event.key !== 'Escape' || event.repeat || event.isComposing) return;
  // A list of completions has taken the key already, and the browser closes a dialog by itself.
  if (!event.defaultPrevented && !document.querySelector('dialog[open]')) open.at(-1)?.();
});

/** Has Escape close a component from anywhere on the page. One press closes one thing: that which opened last. */
export function useEscape(close: () => void): void {
  const onEscape = useEffectEvent(close);
  useEffect(() => {
    const entry = (): void => onEscape();
    open.push(entry);
    return () => void open.splice(open.indexOf(entry), 1);
  }, []);
}
