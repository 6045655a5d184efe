import type { Readable } from 'node:stream';
import { z } from 'zod';
import type { GoogleClient } from './client.js';
import { GoogleError } from './error.js';
import { count, list } from './json.js';
import { isProjectNumber, partsOf } from './names.js';
import type { Housekeeping } from './permit.js';

function splitUri(uri: string): { bucket: string; object: string } {
  const [, bucket, object] = /^gs:\/\/([a-z0-9][\w.-]*)\/(.+)$/s.exec(uri) ?? [];
  if (!bucket || !object) throw new GoogleError('refused', { status: 'INVALID_ARGUMENT', reason: 'not_a_gs_uri' });
  return { bucket, object };
}

/** Where a person with access can fetch the object in a browser. */
export function storageLink(uri: string): string {
  return `https://storage.cloud.google.com/${uri
    .replace(/^gs:\/\//, '')
    .split('/')
    .map(encodeURIComponent)
    .join('/')}`;
}

const LIFECYCLE = { rule: [{ action: { type: 'Delete' }, condition: { age: 63 } }] };

export interface OwnBucket {
  name: string;
  location: 'us' | 'eu';
  /** The command that creates it with Google's own settings. Arc never corrects a bucket that exists. */
  create: string;
}

/** The bucket that Arc's console uses for an app. Its name needs the project's plain id, so a number gives none. */
export function ownBucket(app: string): OwnBucket | undefined {
  const { project, location: region } = partsOf(app);
  if (isProjectNumber(project) || project.includes(':')) return undefined;
  const location = region.startsWith('eu') ? 'eu' : 'us';
  const name = `${project}-agent-assist-artifacts-${location}`;
  // gcloud takes the rule only from a real file: it cannot open a pipe or /dev/stdin.
  const create =
    `rule=$(mktemp) && echo '${JSON.stringify(LIFECYCLE)}' > "$rule" && ` +
    `gcloud storage buckets create gs://${name} --project=${project} --location=${location} ` +
    '--uniform-bucket-level-access --public-access-prevention --lifecycle-file="$rule"';
  return { name, location, create };
}

/** Cloud Storage, where attachments go and artifacts come from. */
export class Storage {
  constructor(
    private readonly client: GoogleClient,
    private readonly baseUrl: string,
    private readonly bucket?: string,
  ) {}

  /** The buckets to try, in order. Arc's own has an older name too, but that bucket is in the US for every app. */
  bucketsFor(app: string): string[] {
    if (this.bucket) return [this.bucket];
    const own = ownBucket(app);
    if (!own) return [];
    return own.location === 'us' ? [own.name, own.name.replace(/-us$/, '')] : [own.name];
  }

  async upload(
    app: string,
    bucket: string,
    file: { name: string; contentType: string; bytes: Readable },
    permit: Housekeeping,
    signal: AbortSignal,
  ): Promise<string> {
    // Names begin with the time, as the console's do; the random part keeps two files of one name apart.
    const name = `agent-assist-uploads/${Date.now()}_${crypto.randomUUID().slice(0, 8)}_${file.name}`;
    await this.client.json({
      method: 'POST',
      permit,
      url: `${this.baseUrl}/upload/storage/v1/b/${bucket}/o`,
      project: partsOf(app).project,
      query: { uploadType: 'media', name },
      upload: file,
      signal,
    });
    return `gs://${bucket}/${name}`;
  }

  async sizeBytes(app: string, uri: string, signal: AbortSignal): Promise<number> {
    const call = { method: 'GET', url: this.#urlOf(uri), project: partsOf(app).project, signal } as const;
    return this.client.reader.read('storage.object.size', count, (await this.client.json(call)).size);
  }

  async download(app: string, uri: string, signal: AbortSignal): Promise<Readable> {
    const call = { method: 'GET', url: this.#urlOf(uri), project: partsOf(app).project, signal } as const;
    return (await this.client.open({ ...call, query: { alt: 'media' } })).body;
  }

  /** Those of `permissions` that we hold on the bucket. */
  async held(app: string, bucket: string, permissions: string[]): Promise<string[]> {
    const url = `${this.baseUrl}/storage/v1/b/${bucket}/iam/testPermissions`;
    const answer = await this.client.json({
      method: 'GET',
      url,
      project: partsOf(app).project,
      query: { permissions },
    });
    return this.client.reader.read('storage.permissions', list(z.string()), answer.permissions);
  }

  #urlOf(uri: string): string {
    const { bucket, object } = splitUri(uri);
    return `${this.baseUrl}/storage/v1/b/${bucket}/o/${encodeURIComponent(object)}`;
  }
}
