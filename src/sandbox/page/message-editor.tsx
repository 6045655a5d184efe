import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { PageMessage, PageState } from '../demo/protocol.js';
import { decode } from '../slack/mrkdwn.js';
import { usePage } from './page-context.js';
import { TextBox } from './text-box.js';
import { useEscape } from './use-escape.js';

/** A message's text as its author typed it, without Slack's encoding. */
function asTyped(encoded: string, people: PageState['people']): string {
  return decode(
    encoded.replace(/<([@!]?)([^<>]+)>/g, (_, sign: string, target: string) =>
      sign ? `@${people.find(({ id }) => id === target)?.name ?? target}` : target,
    ),
  );
}

export function MessageEditor({ message, onDone }: { message: PageMessage; onDone: () => void }): ReactNode {
  const { people, act } = usePage();
  const { channel, ts, fallback } = message;
  const before = asTyped(fallback, people);
  const [text, setText] = useState(before);
  const box = useRef<HTMLTextAreaElement>(null);
  useEscape(onDone);

  useEffect(() => {
    box.current?.focus();
    box.current?.setSelectionRange(box.current.textLength, box.current.textLength);
  }, []);

  const save = async (): Promise<void> => {
    if (text === before || (await act({ type: 'edit', on: { channel, ts }, text }))) onDone();
  };
  return (
    <div className="editor">
      <TextBox
        box={box}
        label="Edit message"
        text={text}
        onChange={setText}
        onEnter={() => void save()}
        onEscape={onDone}
      />
      <div className="tools">
        <button type="button" className="button" onClick={onDone}>
          Cancel
        </button>
        <button type="button" className="button primary" onClick={() => void save()}>
          Save
        </button>
      </div>
    </div>
  );
}
