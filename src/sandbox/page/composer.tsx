import { useRef, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { Icon, IconButton } from './icons.js';
import { usePage } from './page-context.js';
import { TextBox } from './text-box.js';
import { useDraft } from './use-draft.js';

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener('load', () => resolve((reader.result as string).split(',')[1] ?? ''));
    reader.addEventListener('error', () => reject(reader.error));
    reader.readAsDataURL(file);
  });
}

export function Composer(props: { label: string; channel: string; threadTs?: string }): ReactNode {
  const { label, channel, threadTs } = props;
  const { user, act } = usePage();
  const [{ text, files }, update] = useDraft([user, channel, threadTs].join('/'));
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const empty = !text.trim() && files.length === 0;

  const mention = (): void => {
    flushSync(() => update(() => ({ text: /\S$/.test(text) ? `${text} @` : `${text}@` })));
    box.current?.focus();
  };
  const send = async (): Promise<void> => {
    if (empty) return;
    update(() => ({ text: '', files: [] }));
    // The Send button is about to be disabled, which would drop its focus.
    box.current?.focus();
    const sent = await Promise.all(
      files.map(async (file) => ({ name: file.name, mimetype: file.type || undefined, base64: await base64Of(file) })),
    ).then(
      (encoded) => act({ type: 'say', channel, threadTs, text, files: encoded }),
      () => false,
    );
    if (!sent) update((since) => ({ text: since.text || text, files: [...files, ...since.files] }));
  };

  return (
    <div className="composer">
      <TextBox
        box={box}
        label={label}
        text={text}
        takesCommands={!threadTs}
        onChange={(typed) => update(() => ({ text: typed }))}
        onEnter={() => void send()}
      />
      {files.length > 0 && (
        <div className="attachments">
          {files.map((file, index) => (
            <button
              key={index}
              type="button"
              aria-label={`Remove ${file.name}`}
              onClick={() => update(() => ({ files: files.toSpliced(index, 1) }))}
            >
              <span>{file.name}</span> <Icon name="close" />
            </button>
          ))}
        </div>
      )}
      <div className="tools">
        <IconButton icon="attach" label="Attach a file" onClick={() => picker.current?.click()} />
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            update(() => ({ files: [...files, ...(target.files ?? [])] }));
            target.value = '';
            box.current?.focus();
          }}
        />
        <button type="button" className="icon-button" aria-label="Mention somebody" onClick={mention}>
          @
        </button>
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
