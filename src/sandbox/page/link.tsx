import type { ReactNode } from 'react';
import { openThread } from './navigation.js';

const PERMALINK = /^http:\/\/127\.0\.0\.1:\d+\/archives\/(\w+)\/p(\d+)(\d{6})(?:\?thread_ts=([\d.]+))?/;

/** A permalink opens its thread in the page. Only web and mail addresses become links. */
export function Link(props: {
  href: string;
  className?: string;
  onClick?: () => void;
  children: ReactNode;
}): ReactNode {
  const { href, className = 'link', onClick, children } = props;
  if (!/^(https?|mailto):/i.test(href)) return children;
  const [, channel, seconds, micros, threadTs] = PERMALINK.exec(href) ?? [];
  return (
    <a
      href={href}
      className={className}
      target="_blank"
      rel="noreferrer"
      onClick={(event) => {
        onClick?.();
        if (!channel) return;
        event.preventDefault();
        openThread({ channel, ts: threadTs ?? `${seconds}.${micros}` });
      }}
    >
      {children}
    </a>
  );
}
