import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { Forwarded, PageMessage } from '../demo/protocol.js';
import { go } from './address.js';
import { Dialog } from './dialog.js';
import { usePage } from './page-context.js';
import { SlackText } from './slack-block.js';
import { TextBox } from './text-box.js';

export function Quote({ author, text, fileNames }: Forwarded): ReactNode {
  return (
    <blockquote className="quote">
      <strong>{author}</strong>
      <SlackText text={{ type: 'mrkdwn', text }} />
      {fileNames.length > 0 && <small>{fileNames.join(', ')}</small>}
    </blockquote>
  );
}

export function ForwardDialog(props: { message: PageMessage; author: string; onClose: () => void }): ReactNode {
  const { message, author, onClose } = props;
  const { dm, act } = usePage();
  const [channel, setChannel] = useState(dm);
  const [text, setText] = useState('');
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => box.current?.focus(), []);

  const send = (): void => {
    onClose();
    go({ place: channel === dm ? 'messages' : 'general', thread: undefined });
    void act({ type: 'forward', on: { channel: message.channel, ts: message.ts }, channel, text });
  };
  return (
    <Dialog title="Forward message" onClose={onClose}>
      <div className="dialog-body blocks">
        <label>
          To{' '}
          <select value={channel} onChange={(event) => setChannel(event.target.value)}>
            <option value={dm}>Arc</option>
            <option value="CGENERAL">#general</option>
          </select>
        </label>
        <div className="editor">
          <TextBox box={box} label="Add a message" text={text} onChange={setText} onEnter={send} />
        </div>
        <Quote author={author} text={message.fallback} fileNames={message.files.map(({ name }) => name)} />
      </div>
      <footer>
        <button type="button" className="button" onClick={onClose}>
          Cancel
        </button>
        <button type="button" className="button primary" onClick={send}>
          Forward
        </button>
      </footer>
    </Dialog>
  );
}
