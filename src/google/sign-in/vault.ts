import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';

const CIPHER = 'aes-256-gcm';
const IV_BYTES = 12;
const TAG_BYTES = 16;

export const KEY_BYTES = 32;

/** Encrypts what must not lie in the store as it is. The first key encrypts, and all of them decrypt. */
export class Vault {
  constructor(private readonly keys: [Buffer, ...Buffer[]]) {}

  /** The result opens only for the same `owner`, so a value that is copied to another person's record is useless. */
  lock(secret: string, owner: string): string {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv(CIPHER, this.keys[0], iv).setAAD(Buffer.from(owner));
    const body = Buffer.concat([cipher.update(secret), cipher.final()]);
    return Buffer.concat([iv, cipher.getAuthTag(), body]).toString('base64');
  }

  /** Undefined if no key opens it. `isStale`: the key that did is not the first. */
  open(locked: string, owner: string): { secret: string; isStale: boolean } | undefined {
    const bytes = Buffer.from(locked, 'base64');
    for (const [index, key] of this.keys.entries()) {
      try {
        const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, IV_BYTES), { authTagLength: TAG_BYTES });
        decipher.setAAD(Buffer.from(owner)).setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
        const plain = Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]);
        return { secret: plain.toString(), isStale: index > 0 };
      } catch {
        // It was locked with another key.
      }
    }
    return undefined;
  }
}
