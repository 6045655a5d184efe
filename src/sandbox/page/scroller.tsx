import { useEffect, useRef, type ReactNode } from 'react';

const NEAR_END_PX = 40;

/** Follows growing content, until the reader scrolls up. */
export function Scroller({ label, children }: { label: string; children: ReactNode }): ReactNode {
  const frame = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const element = frame.current;
    if (!element?.firstElementChild) return undefined;
    let following = true;
    let lastTop = 0;
    const onScroll = (): void => {
      const atEnd = element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_END_PX;
      following = atEnd || (following && element.scrollTop >= lastTop);
      lastTop = element.scrollTop;
    };
    const observer = new ResizeObserver(() => following && element.scrollTo({ top: element.scrollHeight }));
    observer.observe(element);
    observer.observe(element.firstElementChild);
    element.addEventListener('scroll', onScroll);
    return () => {
      observer.disconnect();
      element.removeEventListener('scroll', onScroll);
    };
  }, []);

  return (
    <div className="scroller" ref={frame} role="log" aria-label={label}>
      <div>{children}</div>
    </div>
  );
}
