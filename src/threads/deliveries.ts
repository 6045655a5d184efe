import type { Readable } from 'node:stream';
import { GoogleError } from '../google/error.js';
import { lastSegment } from '../google/names.js';
import type { Session } from '../google/session.js';
import { storageLink } from '../google/storage.js';
import { refusalOf } from '../slack/out/error.js';
import type { TurnState } from '../turn/state.js';
import { clip } from '../view/blocks.js';
import type { Delivery } from './record.js';
import type { Thread } from './thread.js';

const MOST_BYTES = 100 * 1024 * 1024;
const ATTEMPTS = 20;
const EXTENSIONS: Record<string, string> = {
  'text/markdown': '.md',
  'application/json': '.json',
  'text/plain': '.txt',
};

class Undeliverable extends Error {}

function fileName(name: string | undefined, uri: string | undefined, mimeType = ''): string {
  const own = (name ?? (uri && lastSegment(uri)) ?? 'document').replace(/[/\\\p{Cc}]/gu, '_').trim() || 'document';
  return clip(own, 200) + (own.includes('.') ? '' : (EXTENSIONS[mimeType] ?? ''));
}

function explain(thread: Thread, name: string, reason: string, uri?: string): void {
  const link = uri ? { url: storageLink(uri), label: `Open ${name} in Cloud Storage` } : undefined;
  thread.notice(`⚠️ ${name} is not attached: ${reason}.`, link);
}

export function sendFile(thread: Thread, name: string, text: string): void {
  thread.record.deliveries.push({ name: fileName(name, undefined), source: { text } });
  deliver(thread);
}

/** The documents of a turn, from their deltas where all of those reached us. */
export function sendArtifacts(thread: Thread, turn: TurnState): void {
  const { record } = thread;
  for (const { id, name: given, mimeType, gcsUri: uri, content, state, intact } of turn.artifacts) {
    const name = fileName(given, uri, mimeType);
    const text = turn.missed && !intact ? undefined : content;
    const source = text === undefined ? uri && { uri } : { text };
    // Announced again, with nothing new.
    if (content === undefined && uri && record.artifacts.includes(uri)) continue;
    // The session's list may yet have it.
    if (state !== 'failed' && turn.missed && !source) continue;
    if (state === 'complete' && source) record.deliveries.push({ name, source, uri });
    else explain(thread, name, state === 'open' ? 'Arc did not finish it' : 'Arc could not save it', uri);
    if (uri) delete record.revisions[uri];
    if (source || state === 'failed') record.artifacts.push(id, uri ?? name);
  }
  deliver(thread);
}

/** The session's documents that no stream brought. */
export function sendStoredArtifacts(thread: Thread, session: Session): void {
  const { record } = thread;
  const latest = new Map(session.artifacts.map((artifact) => [artifact.gcsUri, artifact]));
  for (const { id, displayName, gcsUri: uri, mimeType, createTime } of latest.values()) {
    const name = fileName(displayName, uri, mimeType);
    const known = record.revisions[uri];
    if (createTime) record.revisions[uri] = createTime;
    // Written anew at the same address.
    if (known && createTime && known !== createTime) record.deliveries.push({ name, source: { uri }, uri });
    if (record.artifacts.includes(uri)) continue;
    // A streamed document whose address never came was noted under its name.
    const streamed = record.artifacts.indexOf(name);
    if (streamed >= 0) record.artifacts[streamed] = uri;
    else if (!id || !record.artifacts.includes(id)) record.deliveries.push({ name, source: { uri }, uri });
    if (streamed < 0) record.artifacts.push(uri);
  }
  deliver(thread);
}

async function upload(thread: Thread, { name, source }: Delivery): Promise<string> {
  const { storage, files } = thread.services;
  const { signal } = thread;
  const { app } = thread.link;
  const sizeBytes =
    'text' in source ? Buffer.byteLength(source.text) : await storage.sizeBytes(app, source.uri, signal);
  if (sizeBytes === 0) throw new Undeliverable('it is empty');
  if (sizeBytes > MOST_BYTES) throw new Undeliverable('it is larger than 100 MB');
  const open = (): Promise<Readable | Buffer> =>
    'text' in source ? Promise.resolve(Buffer.from(source.text)) : storage.download(app, source.uri, signal);
  return files.upload(name, sizeBytes, open, signal);
}

function lastingReason(error: unknown): string | undefined {
  if (error instanceof Undeliverable) return error.message;
  if (error instanceof GoogleError && !error.passing) {
    const isDenied = error.fault.status === 'PERMISSION_DENIED';
    return isDenied
      ? "the bot's account needs roles/storage.objectViewer on the bucket"
      : 'Cloud Storage does not have it';
  }
  return refusalOf(error) && `Slack refused it (${refusalOf(error)})`;
}

async function deliverOne(thread: Thread, delivery: Delivery): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      delivery.fileId ??= await upload(thread, delivery);
      // Stored before it is shared, so that a restart shares the same upload and not a second one.
      await thread.save();
      await thread.display.posted();
      if (await thread.services.files.share(delivery.fileId, delivery.name, thread.place, thread.signal)) return;
      delivery.fileId = undefined;
      throw new Error('Slack discarded the upload');
    } catch (error) {
      thread.signal.throwIfAborted();
      thread.log.warn({ err: error }, 'a file could not be delivered');
      const reason = lastingReason(error) ?? (attempt === ATTEMPTS ? 'the upload kept failing' : undefined);
      if (reason) return explain(thread, delivery.name, reason, delivery.uri);
      await thread.pause(attempt);
    }
  }
}

export function deliver(thread: Thread): void {
  const { deliveries } = thread.record;
  thread.loop(
    'files',
    () => deliveries.length > 0,
    async () => {
      if (deliveries[0]) await deliverOne(thread, deliveries[0]);
      deliveries.shift();
      await thread.save();
    },
  );
}
