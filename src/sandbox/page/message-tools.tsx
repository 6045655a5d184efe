import { useState, type ReactNode } from 'react';
import type { PageMessage } from '../demo/protocol.js';
import { Confirm } from './dialog.js';
import { ForwardDialog } from './forwarding.js';
import { Icon, IconButton } from './icons.js';
import { usePage } from './page-context.js';

interface Props {
  message: PageMessage;
  author: string;
  /** Left out inside the thread. */
  onOpen?: () => void;
  onEdit: () => void;
}

/** What a person can do with a message. */
export function MessageTools({ message, author, onOpen, onEdit }: Props): ReactNode {
  const { user, act } = usePage();
  const [dialog, setDialog] = useState<'forward' | 'delete'>();
  const on = { channel: message.channel, ts: message.ts };
  const close = (): void => setDialog(undefined);
  return (
    <>
      <div className="hover-tools">
        {onOpen && <IconButton icon="reply" label="Open thread" onClick={onOpen} />}
        <IconButton icon="forward" label="Forward message" onClick={() => setDialog('forward')} />
        {message.user === user && (
          <>
            <IconButton icon="edit" label="Edit message" onClick={onEdit} />
            <IconButton icon="trash" label="Delete message" onClick={() => setDialog('delete')} />
          </>
        )}
        <button
          type="button"
          className="icon-button"
          aria-label="Ask Arc about this"
          onClick={() => void act({ type: 'shortcut', on })}
        >
          <Icon name="spark" /> <span className="roomy">Ask Arc about this</span>
        </button>
      </div>
      {dialog === 'forward' && <ForwardDialog message={message} author={author} onClose={close} />}
      {dialog === 'delete' && (
        <Confirm
          title="Delete message"
          deny="Cancel"
          confirm="Delete"
          look="danger"
          onClose={close}
          onConfirm={() => void act({ type: 'delete', on })}
        >
          This cannot be undone.
        </Confirm>
      )}
    </>
  );
}
