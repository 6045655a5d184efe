import { useEffect, useState, type ReactNode } from 'react';
import type { PageFile } from '../demo/protocol.js';
import { Dialog } from './dialog.js';
import { Icon } from './icons.js';
import { Code, Markdown } from './markdown.js';
import { usePage } from './page-context.js';

const PREVIEW_CHARS = 200_000;

/** "512 bytes", "1.5 kB", "22 MB" */
function sizeOf({ size }: PageFile): string {
  const [unit, amount] =
    size < 1e3 ? ['byte', size] : size < 999_950 ? ['kilobyte', size / 1e3] : ['megabyte', size / 1e6];
  const unitDisplay = unit === 'byte' ? 'long' : 'short';
  return amount.toLocaleString('en', { style: 'unit', unit, unitDisplay, maximumFractionDigits: 1 });
}

export function FileCard({ file }: { file: PageFile }): ReactNode {
  const { openFile } = usePage();
  return (
    <button type="button" className="file" aria-label={`Open ${file.name}`} onClick={() => openFile(file)}>
      <Icon name="file" />
      <span>
        <strong>{file.name}</strong>
        <small>{sizeOf(file)}</small>
      </span>
    </button>
  );
}

function TextPreview({ url, extension }: { url: string; extension: string }): ReactNode {
  const [text, setText] = useState<string>();
  useEffect(() => {
    fetch(url)
      .then((response) => response.text())
      .then(setText, () => setText('The file could not be read.'));
  }, [url]);
  if (text === undefined) return null;
  if (text.includes('\0') || text.length > PREVIEW_CHARS) return <p>There is no preview of this file.</p>;
  return extension === 'md' ? <Markdown source={text} /> : <Code source={text} language={extension} />;
}

export function FileViewer({ file }: { file: PageFile }): ReactNode {
  const { openFile } = usePage();
  const url = `/files/${file.id}`;
  const isBitmap = /^image\/(png|jpeg|gif|webp)$/.test(file.mimetype);
  return (
    <Dialog title={file.name} wide onClose={() => openFile(undefined)}>
      <div className="dialog-body">
        {isBitmap ? (
          <img src={url} alt={file.name} />
        ) : (
          <TextPreview url={url} extension={file.name.split('.').at(-1) ?? ''} />
        )}
      </div>
      <footer>
        <a className="button" href={url} download={file.name}>
          Download
        </a>
      </footer>
    </Dialog>
  );
}
