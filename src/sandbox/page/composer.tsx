import { useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { Icon, IconButton } from './icons.js';
import { usePage } from './page-context.js';

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener('load', () => resolve((reader.result as string).split(',')[1] ?? ''));
    reader.addEventListener('error', () => reject(reader.error));
    reader.readAsDataURL(file);
  });
}

/** What the word being typed could become. */
function completionOf(text: string, inThread: boolean): { word: string; hint: string; text: string } | undefined {
  if (!inThread && /^\/(a|ar)?$/i.test(text))
    return { word: '/arc', hint: 'Ask a question, or try help', text: '/arc ' };
  const mention = /(?<!\S)@(a|ar)?$/i;
  return mention.test(text)
    ? { word: '@Arc', hint: 'Mention the bot', text: text.replace(mention, '@Arc ') }
    : undefined;
}

export function Composer({
  label,
  channel,
  threadTs,
}: {
  label: string;
  channel: string;
  threadTs?: string;
}): ReactNode {
  const { act } = usePage();
  const [text, setText] = useState('');
  const [files, setFiles] = useState<File[]>([]);
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const completion = completionOf(text, threadTs !== undefined);
  const empty = !text.trim() && files.length === 0;

  const write = (next: string): void => {
    setText(next);
    box.current?.focus();
  };
  const send = async (): Promise<void> => {
    if (empty) return;
    setText('');
    setFiles([]);
    const sent = await Promise.all(
      files.map(async (file) => ({ name: file.name, mimetype: file.type || undefined, base64: await base64Of(file) })),
    ).then(
      (encoded) => act({ type: 'say', channel, threadTs, text, files: encoded }),
      () => false,
    );
    if (sent) return;
    setText((typedSince) => typedSince || text);
    setFiles(files);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.shiftKey || event.nativeEvent.isComposing) return;
    if (event.key !== 'Enter' && !(completion && event.key === 'Tab')) return;
    event.preventDefault();
    if (completion) write(completion.text);
    else void send();
  };

  return (
    <div className="composer">
      {completion && (
        <button type="button" className="completion" onClick={() => write(completion.text)}>
          <strong>{completion.word}</strong> {completion.hint} <kbd>Tab</kbd>
        </button>
      )}
      <textarea
        ref={box}
        rows={1}
        aria-label={label}
        placeholder={label}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="tools">
        <IconButton icon="attach" label="Attach a file" onClick={() => picker.current?.click()} />
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            setFiles([...files, ...(target.files ?? [])]);
            target.value = '';
          }}
        />
        <button
          type="button"
          className="icon-button"
          aria-label="Mention Arc"
          onClick={() => write(`${text} @Arc `.trimStart())}
        >
          @
        </button>
        {files.map((file, index) => (
          <button
            key={index}
            type="button"
            className="attached"
            aria-label={`Remove ${file.name}`}
            onClick={() => setFiles(files.toSpliced(index, 1))}
          >
            {file.name} <Icon name="close" />
          </button>
        ))}
        <button
          type="button"
          className="icon-button send"
          aria-label="Send"
          disabled={empty}
          onClick={() => void send()}
        >
          <Icon name="send" />
        </button>
      </div>
    </div>
  );
}
