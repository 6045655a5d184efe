import type { ReactNode } from 'react';
import { channelById } from '../demo/channels.js';
import { addressWith, go } from './address.js';
import { openThread } from './navigation.js';

const PERMALINK = /^http:\/\/127\.0\.0\.1:\d+\/archives\/(\w+)\/p(\d+)(\d{6})(?:\?thread_ts=([\d.]+))?/;
const CONVERSATION = /^http:\/\/127\.0\.0\.1:\d+\/archives\/(\w+)$/;

/** Leads to a channel, or to the DM. */
export function ConversationLink(props: { id: string; className: string; children: ReactNode }): ReactNode {
  const there = { place: channelById(props.id)?.name ?? 'messages', thread: undefined } as const;
  return (
    <a
      href={addressWith(there)}
      className={props.className}
      onClick={(event) => {
        event.preventDefault();
        go(there);
      }}
    >
      {props.children}
    </a>
  );
}

/** A link into Slack opens its conversation or thread in the page. Only web and mail addresses become links. */
export function Link(props: {
  href: string;
  className?: string;
  onClick?: () => void;
  children: ReactNode;
}): ReactNode {
  const { href, className = 'link', onClick, children } = props;
  if (!/^(https?|mailto):/i.test(href)) return children;
  const [, id] = CONVERSATION.exec(href) ?? [];
  if (id)
    return (
      <ConversationLink id={id} className={className}>
        {children}
      </ConversationLink>
    );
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
