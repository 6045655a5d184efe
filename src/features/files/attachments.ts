import { extname } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { Enclosed } from '../../conversation/hooks.js';
import type { Thread } from '../../conversation/thread.js';
import type { Turn } from '../../conversation/turn.js';
import { GoogleError, hasStatus, needsSignIn } from '../../google/error.js';
import { ownBucket } from '../../google/storage.js';
import type { SlackFile } from '../../slack/events/content.js';
import { CANVAS, LIST, LIST_ADVICE } from '../../slack/events/inline.js';
import { housekeeping } from '../../studio/gate/gate.js';
import { canvasAsSeen } from './canvas.js';
import { needsRole, refusalClause } from './deliveries.js';
import { fileName } from './names.js';
import { FILES } from './spec.js';
import { asUtf8, isLongerThanArcReads, MOST_READ_CHARS } from './text.js';

const MOST_FILES = 5;
const MOST_BYTES = 20 * 1024 * 1024;
const TOO_LARGE = 'it is larger than 20 MB';

/** The formats that Arc reads. */
const LISTED: Record<string, string> = {
  '.pdf': 'application/pdf',
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.wav': 'audio/wav',
  '.ogg': 'audio/ogg',
  '.zip': 'application/zip',
  '.txt': 'text/plain',
  '.md': 'text/markdown',
  '.json': 'application/json',
  '.csv': 'text/csv',
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.xml': 'text/xml',
  '.rtf': 'text/rtf',
  '.css': 'text/css',
};
const TEXT = /^text\/|json$/;

class Skipped extends Error {}

/** Text in a format that Arc does not list goes as .txt, with its own extension left in the name. */
function storedAs({ id, name: given = id, mimetype }: SlackFile): { name: string; contentType: string } {
  const name = fileName(given);
  if (mimetype === CANVAS) return { name: `${name}.html`, contentType: 'text/html' };
  const extension = extname(name).toLowerCase();
  const listed = LISTED[extension];
  if (listed) return { name: name.slice(0, -extension.length) + extension, contentType: listed };
  const [added, contentType] = Object.entries(LISTED).find(([, type]) => type === mimetype) ?? ['.txt', 'text/plain'];
  return { name: name + added, contentType };
}

async function readText(thread: Thread, file: SlackFile, source: AsyncIterable<Buffer>): Promise<Buffer> {
  const bytes = await buffer(source);
  if (file.mimetype === CANVAS) return canvasAsSeen(thread, bytes);
  const isCalledText = !!LISTED[extname(file.name ?? '').toLowerCase()] || file.mimetype?.startsWith('text/');
  // A log that is full of control characters has no encoding to tell, and is still worth reading.
  const text = (await asUtf8(bytes)) ?? (isCalledText && bytes);
  if (!text) throw new Skipped('Arc cannot read this kind of file (it reads text, PDF, PNG, JPEG, WAV, OGG and ZIP)');
  return text;
}

async function copy(thread: Thread, turn: Turn, file: SlackFile, bucket: string): Promise<string> {
  const { files } = thread.part(FILES).services;
  const { storage } = thread.google(turn.principal);
  const stored = storedAs(file);
  const source = await files.download(file, turn.signal);
  let sizeBytes = 0;
  async function* capped(): AsyncGenerator<Buffer> {
    for await (const bytes of source as AsyncIterable<Buffer>) {
      sizeBytes += bytes.length;
      if (sizeBytes > MOST_BYTES) throw new Skipped(TOO_LARGE);
      yield bytes;
    }
  }
  try {
    const text = TEXT.test(stored.contentType) ? await readText(thread, file, capped()) : undefined;
    const bytes = Readable.from(text ?? capped());
    const uri = await storage.upload(thread.link.app, bucket, { ...stored, bytes }, housekeeping(thread), turn.signal);
    if (text && isLongerThanArcReads(text))
      turn.note(
        `Arc reads only the first ${MOST_READ_CHARS.toLocaleString('en-US')} characters of ${fileName(file.name ?? file.id)}. ` +
          'Attach the part that matters, or the file in a ZIP, which Arc can search.',
      );
    return uri;
  } catch (error) {
    throw sizeBytes > MOST_BYTES ? new Skipped(TOO_LARGE) : error;
  } finally {
    source.on('error', () => undefined).destroy();
  }
}

async function attach(thread: Thread, turn: Turn, given: SlackFile): Promise<string> {
  const { files } = thread.part(FILES).services;
  const { storage } = thread.google(turn.principal);
  const file = await files.complete(given, turn.signal);
  given.name ??= file.name;
  if (file.mimetype === LIST) throw new Skipped(LIST_ADVICE);
  if (!file.url) throw new Skipped('Slack does not give the bot its content');
  if ((file.size ?? 0) > MOST_BYTES) throw new Skipped(TOO_LARGE);
  const buckets = storage.bucketsFor(thread.link.app);
  for (const bucket of buckets) {
    try {
      return await copy(thread, turn, file, bucket).catch((error: unknown) =>
        error instanceof GoogleError && error.passing ? copy(thread, turn, file, bucket) : Promise.reject(error),
      );
    } catch (error) {
      if (!hasStatus(error, 'NOT_FOUND')) throw error;
    }
  }
  const own = ownBucket(thread.link.app);
  if (!own || !buckets.includes(own.name)) {
    throw new Skipped('there is no bucket for attachments; whoever runs the bot can set ARC_BUCKET');
  }
  throw new Skipped(
    `there is no bucket for attachments in the ${own.location.toUpperCase()} yet; ` +
      // On a line of its own, so that no full stop is copied with it.
      `run this command:\n${own.create}\nor attach one file to Arc in the console, which creates it`,
  );
}

function reasonOf(error: unknown): string {
  if (error instanceof Skipped) return error.message;
  const refusal = refusalClause(error);
  if (refusal) return refusal;
  if (hasStatus(error, 'PERMISSION_DENIED')) return needsRole(error, 'storage.objects.create');
  if (error instanceof GoogleError) return 'Cloud Storage did not take it; try again';
  return 'Slack did not hand it over';
}

/** Copies a message's files to Cloud Storage. Each one is either among `uris` or named in `skipped`. */
export async function attachFiles(thread: Thread, turn: Turn, files: SlackFile[]): Promise<Enclosed> {
  const uris: string[] = [];
  const skipped: string[] = [];
  for (const file of files) {
    try {
      if (uris.length === MOST_FILES) throw new Skipped(`a message takes ${MOST_FILES} files`);
      uris.push(await attach(thread, turn, file));
    } catch (error) {
      turn.signal.throwIfAborted();
      if (needsSignIn(error)) throw error;
      if (!(error instanceof Skipped)) thread.log.warn({ err: error }, 'a file could not be passed on');
      skipped.push(`${file.name ?? 'a file'}: ${reasonOf(error)}`);
    }
  }
  return { uris, skipped };
}
