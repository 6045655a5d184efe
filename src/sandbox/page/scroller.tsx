import { useEffect, useRef, type ReactNode } from 'react';
import { moveInMessages } from './keys.js';

const NEAR_END_PX = 40;

/** Follows growing content, until the reader scrolls up or while they edit a message. */
export function Scroller({ label, children }: { label: string; children: ReactNode }): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const end = useRef<HTMLSpanElement>(null);

  useEffect(() => {
    const element = frame.current;
    if (!element?.firstElementChild) return undefined;
    let following = true;
    let lastTop = 0;
    let lastRange = 0;
    const range = (): number => element.scrollHeight - element.clientHeight;
    const onScroll = (): void => {
      const atEnd = element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_END_PX;
      // The browser scrolls too, when something above shrinks or the frame grows.
      const isByReader = range() === lastRange;
      following = atEnd || (following && (element.scrollTop >= lastTop || !isByReader));
      lastTop = element.scrollTop;
    };
    const observer = new ResizeObserver(() => {
      lastRange = range();
      if (!following || element.querySelector('.editor:focus-within')) return;
      element.scrollTo({ top: element.scrollHeight });
      lastTop = element.scrollTop;
    });
    observer.observe(element);
    observer.observe(element.firstElementChild);
    element.addEventListener('scroll', onScroll);
    return () => {
      observer.disconnect();
      element.removeEventListener('scroll', onScroll);
    };
  }, []);

  return (
    <>
      <div
        className="scroller"
        ref={frame}
        role="log"
        tabIndex={0}
        aria-label={label}
        data-arrows
        onKeyDown={(event) => moveInMessages(event, end.current)}
      >
        <div>{children}</div>
      </div>
      <span ref={end} tabIndex={-1} />
    </>
  );
}
