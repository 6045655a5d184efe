import type { Thread } from '../../conversation/thread.js';
import { isOutage } from '../../conversation/turn/patience.js';
import { faultOf, GoogleError, hasStatus, needsSignIn } from '../../google/error.js';
import { roleFor, type Permission } from '../../google/roles.js';
import { storageLink } from '../../google/storage.js';
import type { Chore } from '../../runtime/context.js';
import { isAboutPlace, refusalOf } from '../../slack/error.js';
import { Outage } from '../../slack/outage.js';
import { explainRefusal } from '../../slack/refusals.js';
import { fileName } from './names.js';
import { FILES, type Delivery } from './spec.js';
import { readStashed } from './stash.js';

const MOST_BYTES = 100 * 1024 * 1024;
const MOST_DISCARDS = 5;

class Undeliverable extends Error {}

export function explain(thread: Thread, name: string, reason: string, uri?: string): void {
  const link = uri ? { url: storageLink(uri), label: `Open ${name} in Cloud Storage` } : undefined;
  thread.notice(`⚠️ ${name} is not attached: ${reason}.`, link);
}

export function sendFile(thread: Thread, name: string, text: string): void {
  thread.part(FILES).state.deliveries.push({ name: fileName(name), source: { text } });
}

export function sendStashed(thread: Thread, name: string, key: string, channel?: string): void {
  thread.part(FILES).state.deliveries.push({ name: fileName(name), source: { stashed: key }, channel });
}

function fitting(sizeBytes: number): number {
  if (sizeBytes === 0) throw new Undeliverable('it is empty');
  if (sizeBytes > MOST_BYTES) throw new Undeliverable('it is larger than 100 MB');
  return sizeBytes;
}

async function upload(thread: Thread, { name, source }: Delivery): Promise<string> {
  const { files } = thread.part(FILES).services;
  const { signal } = thread;
  const { app } = thread.link;
  if (!('uri' in source)) {
    const text = 'text' in source ? source.text : await readStashed(thread, source.stashed);
    if (text === undefined) throw new Undeliverable('the bot no longer has it');
    const bytes = Buffer.from(text);
    return files.upload(name, fitting(bytes.length), () => Promise.resolve(bytes), signal);
  }
  const { storage } = thread.google(source.principal);
  const sizeBytes = fitting(await storage.sizeBytes(app, source.uri, signal));
  return files.upload(name, sizeBytes, () => storage.download(app, source.uri, signal), signal);
}

export function needsRole(error: unknown, permission: Permission): string {
  return `${faultOf(error).personal ? "the asker's Google account" : "the bot's account"} needs ${roleFor(permission)} on the bucket`;
}

/** The cause and remedy of Slack's or Google's refusal, for a sentence that brings its own full stop. */
export function refusalClause(error: unknown): string | undefined {
  if (error instanceof GoogleError) return error.advice && `Google refused. ${error.advice.slice(0, -1)}`;
  const code = refusalOf(error);
  return code && `Slack refused. ${explainRefusal(code).slice(0, -1)}`;
}

function lastingReason(error: unknown): string | undefined {
  if (hasStatus(error, 'IDENTITY_CHANGED')) return 'the bot has since changed whose Google account it works under';
  if (error instanceof Undeliverable) return error.message;
  if (isOutage(error)) return undefined;
  if (error instanceof GoogleError && !error.advice) {
    const isDenied = error.fault.status === 'PERMISSION_DENIED';
    return isDenied ? needsRole(error, 'storage.objects.get') : 'Cloud Storage does not have it';
  }
  return refusalClause(error);
}

/** The notice waits until the bot can write here again, and the file waits for the notice. */
function putOff(thread: Thread, delivery: Delivery): 'later' {
  delivery.wasPutOff = true;
  thread.notice(`${delivery.name} comes late, because for a while the bot could not write here.`);
  return 'later';
}

async function deliverOne(thread: Thread, delivery: Delivery): Promise<'later' | void> {
  const { files, timing } = thread.part(FILES).services;
  const outage = new Outage(timing);
  const place = delivery.channel ? { channel: delivery.channel } : thread.place;
  for (let discards = 0; ;) {
    try {
      delivery.fileId ??= await upload(thread, delivery);
      // Stored before it is shared, so that a restart shares the same upload and not a second one.
      await thread.save();
      await thread.posted();
      if (thread.isShutOut) return 'later';
      if (await files.share(delivery.fileId, delivery.name, place, thread.signal)) return undefined;
      delivery.fileId = undefined;
      if (++discards === MOST_DISCARDS) throw new Undeliverable('Slack kept discarding the upload');
      throw new Error('Slack discarded the upload');
    } catch (error) {
      thread.signal.throwIfAborted();
      if (needsSignIn(error)) throw error;
      thread.log.warn({ err: error }, 'a file could not be delivered');
      if (isAboutPlace(error) && !delivery.wasPutOff && !delivery.channel) return putOff(thread, delivery);
      const reason =
        lastingReason(error) ?? ((await outage.pause(thread.signal)) ? undefined : 'the upload kept failing');
      if (reason) return explain(thread, delivery.name, reason, delivery.uri);
    }
  }
}

/** A file that needs a person's credential may have to wait for their sign-in, and must not hold up the others. */
function lineOf({ source }: Delivery): string {
  return 'principal' in source && source.principal !== 'shared' ? `files of ${source.principal}` : 'files';
}

/** One file at a time, in order. */
export function deliveryChores(thread: Thread): Chore[] {
  const { deliveries } = thread.part(FILES).state;
  if (deliveries.length === 0 || thread.isShutOut) return [];
  const firsts = new Map(deliveries.toReversed().map((delivery) => [lineOf(delivery), delivery]));
  return [...firsts].map(([key, delivery]) => ({
    key,
    async run() {
      if ((await deliverOne(thread, delivery)) === 'later') return;
      if (deliveries.includes(delivery)) deliveries.splice(deliveries.indexOf(delivery), 1);
    },
  }));
}
