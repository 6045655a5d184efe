import type { KeyboardEvent } from 'react';

// A row of buttons and a list of messages each take one press of Tab, and the arrow keys move within them.

const CONTROLS = 'a[href], button:enabled, select, textarea, summary, [tabindex="0"]';

/** Focuses the item that the key leads to. From outside the items, at -1, every arrow leads to the last. */
function move(event: KeyboardEvent, items: HTMLElement[], at: number): void {
  const last = items.length - 1;
  const [back, on] = at < 0 ? [last, last] : [Math.max(at - 1, 0), Math.min(at + 1, last)];
  const places: Record<string, number> = {
    ArrowUp: back,
    ArrowLeft: back,
    ArrowDown: on,
    ArrowRight: on,
    Home: 0,
    End: last,
  };
  const item = items[places[event.key] ?? -1];
  if (!item || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  item.focus({ preventScroll: true });
  item.scrollIntoView({ block: 'nearest', inline: 'nearest' });
}

/** For a row in which one button has a `tabIndex` of 0, and the others -1. */
export function moveInRow(event: KeyboardEvent<HTMLElement>): void {
  const buttons = [...event.currentTarget.querySelectorAll('button')].filter((each) => each.checkVisibility());
  const at = buttons.findIndex((each) => each === event.target);
  if (at >= 0) move(event, buttons, at);
}

function hasControlAfter(focused: Element, message: Element): boolean {
  return [...message.querySelectorAll(CONTROLS)].some(
    (each) => each.checkVisibility() && focused.compareDocumentPosition(each) & Node.DOCUMENT_POSITION_FOLLOWING,
  );
}

/**
 * For a list of messages. Tab goes through the controls of the message at hand, and then on from `end`, which stands
 * after the list. Shift and Tab are left alone, so they lead from the message box to the newest buttons.
 */
export function moveInMessages(event: KeyboardEvent<HTMLElement>, end: HTMLElement | null): void {
  const { target, currentTarget: list } = event;
  if (event.defaultPrevented || !(target instanceof Element) || target.closest('dialog')) return;
  const messages = [...list.querySelectorAll<HTMLElement>('.welcome, .message')];
  const at = messages.findIndex((each) => each.contains(target));
  const message = messages[at];
  if (event.key === 'Tab') {
    if (!event.shiftKey && !(message && hasControlAfter(target, message))) end?.focus({ preventScroll: true });
  } else if (!target.matches('textarea, select, .table')) move(event, messages, at);
}
