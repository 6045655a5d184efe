import { useState, type ReactNode } from 'react';
import type { PageMessage } from '../demo/protocol.js';
import { Blocks } from './blocks.js';
import { FileCard } from './files.js';
import { Quote } from './forwarding.js';
import { Avatar, Icon } from './icons.js';
import { MessageEditor } from './message-editor.js';
import { MessageTools } from './message-tools.js';
import { openThread } from './navigation.js';
import { usePage } from './page-context.js';
import { SlackText } from './slack-block.js';

export const replyCount = ({ replyCount: count }: PageMessage): string =>
  count === 1 ? '1 reply' : `${count} replies`;

export function MessageRow({ message, inThread = false }: { message: PageMessage; inThread?: boolean }): ReactNode {
  const { people } = usePage();
  const [editing, setEditing] = useState(false);
  const { channel, ts, user, blocks, fallback, onlyFor } = message;
  // A deleted message that has replies leaves a placeholder, whose author is no person.
  const author = people.find((person) => person.id === user);
  const name = author?.name ?? 'Slack';
  const time = new Date(Number(ts) * 1000).toLocaleTimeString([], { hour: 'numeric', minute: '2-digit' });
  const open = (): void => openThread({ channel, ts: message.threadTs ?? ts });
  // People type their formatting here, so their text says more than the block made from it.
  const asText = !message.fromBot || blocks.length === 0;
  return (
    <article
      className={onlyFor ? 'message ephemeral' : 'message'}
      aria-label={`Message from ${name}`}
      tabIndex={-1}
      aria-busy={message.stream === 'open'}
    >
      {onlyFor && (
        <p className="only-you">
          <Icon name="eye" /> Only visible to you
        </p>
      )}
      <Avatar user={user} name={name} />
      <div className="content">
        <p className="byline">
          <strong>{name}</strong>
          {message.fromBot && <span className="badge">App</span>}
          <time>{time}</time>
          {author && message.edited && !message.fromBot && <small>(edited)</small>}
        </p>
        {author && editing ? (
          <MessageEditor message={message} onDone={() => setEditing(false)} />
        ) : asText ? (
          fallback && <SlackText text={{ type: 'mrkdwn', text: fallback }} />
        ) : (
          <Blocks blocks={blocks} on={{ channel, ts }} />
        )}
        {author && message.forwarded.map((forwarded, index) => <Quote key={index} {...forwarded} />)}
        {message.files.map((file) => (
          <FileCard key={file.id} file={file} />
        ))}
        {message.reactions.map((emoji) => (
          <div key={emoji} className="reaction" role="img" aria-label={`Reaction: ${emoji}`}>
            <SlackText text={{ type: 'mrkdwn', text: `:${emoji}: 1` }} />
          </div>
        ))}
        {!inThread && message.replyCount > 0 && (
          <button type="button" className="replies" data-root={ts} onClick={open}>
            <Icon name="reply" /> {replyCount(message)}
            {message.session?.title && <span>{message.session.title}</span>}
            {message.session?.status === 'processing' && <span className="spinner" />}
          </button>
        )}
      </div>
      {author && !onlyFor && (
        <MessageTools
          message={message}
          author={name}
          onOpen={inThread ? undefined : open}
          onEdit={() => setEditing(true)}
        />
      )}
    </article>
  );
}
