import { ApiError, invalid } from './errors.js';
import { timestamp } from './wire.js';

export interface StoredObject {
  bucket: string;
  name: string;
  uri: string;
  contentType: string;
  bytes: Buffer;
  /** Above `bytes.length`, a download is filled up with zeros: a huge file without the memory. */
  sizeBytes: number;
  timeCreated: string;
}

const MB = 1024 * 1024;

function split(uri: string): [bucket: string, name: string] {
  const [, bucket, name] = /^gs:\/\/([^/]+)\/(.+)$/s.exec(uri) ?? [];
  if (!bucket || !name) throw invalid(`Not a Cloud Storage URI: ${uri}`);
  return [bucket, name];
}

export class Storage {
  /** Delete a bucket here to have it not exist. */
  readonly buckets = new Map<string, Map<string, StoredObject>>();

  addBucket(name: string): Map<string, StoredObject> {
    const objects = this.buckets.get(name) ?? new Map<string, StoredObject>();
    this.buckets.set(name, objects);
    return objects;
  }

  /** Makes the bucket too, as Arc's service agent does. */
  put(uri: string, content: string | Uint8Array, contentType: string, sizeBytes = 0): StoredObject {
    const [bucket, name] = split(uri);
    const bytes = Buffer.from(content);
    const object = {
      bucket,
      name,
      uri,
      contentType,
      bytes,
      sizeBytes: Math.max(sizeBytes, bytes.length),
      timeCreated: timestamp(),
    };
    this.addBucket(bucket).set(name, object);
    return object;
  }

  get(uri: string): StoredObject | undefined {
    const [bucket, name] = split(uri);
    return this.buckets.get(bucket)?.get(name);
  }

  /** The objects behind a message's `attachedGcsUris`, or the reason why Arc refuses them. */
  attachments(uris: string[] = []): StoredObject[] {
    if (uris.length > 5) throw invalid('A message can have at most 5 attachments.');
    return uris.map((uri) => {
      const object = this.get(uri);
      if (!object) throw new ApiError('INVALID_ARGUMENT', `The attachment ${uri} does not exist.`);
      if (object.sizeBytes > (/\.zip$/i.test(uri) ? 500 : 20) * MB) throw invalid(`The attachment ${uri} is too big.`);
      return object;
    });
  }
}
