import { useEffect } from 'react';

/** Moves focus to a pane's composer. On a touch screen that would raise the keyboard, so its messages get it. */
export function focusPane(pane: Element | null): void {
  const composer = matchMedia('(pointer: coarse)').matches ? undefined : pane?.querySelector('.composer textarea');
  const target = composer ?? pane?.querySelector('.scroller');
  if (target instanceof HTMLElement) target.focus({ preventScroll: true });
}

/** Whether the visitor is in the middle of writing something. */
export function isWriting(): boolean {
  return document.activeElement instanceof HTMLTextAreaElement && document.activeElement.value !== '';
}

function refocus(pane: HTMLElement | null): void {
  if (pane?.isConnected) return focusPane(pane);
  const opener = document.querySelector<HTMLElement>(`main .replies[data-root="${pane?.dataset.root}"]`);
  if (opener) opener.focus();
  else focusPane(document.querySelector('main'));
}

/**
 * Controls vanish all the time, as when the bot takes its buttons back, and a browser then drops focus to the page.
 * This gives it to the control's pane instead, or from a closed thread to the button that opens it.
 */
export function useKeptFocus(): void {
  useEffect(() => {
    let focused: Element | undefined;
    let pane: HTMLElement | null = null;
    const remember = ({ target }: FocusEvent): void => {
      if (!(target instanceof Element)) return;
      focused = target;
      pane = target.closest<HTMLElement>('.pane') ?? pane;
    };
    const observer = new MutationObserver(() => {
      if (focused?.isConnected === false && document.activeElement === document.body) refocus(pane);
    });
    document.addEventListener('focusin', remember);
    observer.observe(document.body, { childList: true, subtree: true });
    return () => {
      document.removeEventListener('focusin', remember);
      observer.disconnect();
    };
  }, []);
}
