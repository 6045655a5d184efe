import { extname } from 'node:path';
import { lastSegment } from '../../google/names.js';
import { clip } from '../../ui/blocks.js';

/** At three bytes each, this fits an object's name in Cloud Storage. */
const MOST_CHARS = 200;
const MOST_EXTENSION_CHARS = 12;
/** What would make a path of a name, end its line, or turn it round so that it reads as another kind of file. */
const UNSAFE = /[/\\\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]/gu;
const EXTENSIONS: Record<string, string> = { 'text/markdown': '.md', 'application/json': '.json' };

/** A file's name on its way to Arc or to Slack: as it was given, as far as that is safe. A long one keeps its extension. */
export function fileName(given: string): string {
  const name = given.replace(UNSAFE, '_').trim() || 'document';
  const extension = extname(name).length > MOST_EXTENSION_CHARS ? '' : extname(name);
  return clip(name.slice(0, name.length - extension.length), MOST_CHARS) + extension;
}

/** For a document of Arc's, which may have no name or no extension. */
export function documentName(given: string | undefined, uri = '', mimeType = ''): string {
  const name = fileName(given ?? lastSegment(uri));
  return name.includes('.') ? name : name + (EXTENSIONS[mimeType] ?? '');
}
