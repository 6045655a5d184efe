import { useEffect } from 'react';

const isTouch = (): boolean => matchMedia('(pointer: coarse)').matches;

/** Moves focus to a pane's composer. On a touch screen that would raise the keyboard, so its messages get it. */
export function focusPane(pane: Element | null): void {
  const composer = isTouch() ? undefined : pane?.querySelector('.composer textarea');
  const target = composer ?? pane?.querySelector('.scroller');
  if (target instanceof HTMLElement) target.focus({ preventScroll: true });
}

/** Whether the visitor is in the middle of writing something. */
export function isWriting(): boolean {
  return document.activeElement instanceof HTMLTextAreaElement && document.activeElement.value !== '';
}

/** `before` is what last had focus in the channel. */
function refocus(pane: HTMLElement | null, before: HTMLElement | undefined): void {
  if (pane?.isConnected) return focusPane(pane);
  if (before?.isConnected && !(isTouch() && before instanceof HTMLTextAreaElement)) return before.focus();
  const opener = document.querySelector<HTMLElement>(`main .replies[data-root="${pane?.dataset.root}"]`);
  if (opener) opener.focus();
  else focusPane(document.querySelector('main'));
}

/**
 * Controls vanish all the time, as when the bot takes its buttons back, and a browser then drops focus to the page.
 * This gives it to the control's pane instead, or from a closed thread back to where it was in the channel, or else to
 * the button that opens that thread.
 */
export function useKeptFocus(): void {
  useEffect(() => {
    let focused: Element | undefined;
    let pane: HTMLElement | null = null;
    let inChannel: HTMLElement | undefined;
    const remember = ({ target }: FocusEvent): void => {
      if (!(target instanceof HTMLElement)) return;
      focused = target;
      pane = target.closest<HTMLElement>('.pane') ?? pane;
      if (target.closest('main') && !target.closest('dialog')) inChannel = target;
    };
    const observer = new MutationObserver(() => {
      if (focused?.isConnected === false && document.activeElement === document.body) refocus(pane, inChannel);
    });
    document.addEventListener('focusin', remember);
    observer.observe(document.body, { childList: true, subtree: true });
    return () => {
      document.removeEventListener('focusin', remember);
      observer.disconnect();
    };
  }, []);
}
