import { generateKeyPairSync, sign, type KeyPairKeyObjectResult } from 'node:crypto';

const KEY_ID = 'sandbox-key';

/** Made when first needed, and once for a process: it takes a noticeable time. */
let pair: KeyPairKeyObjectResult | undefined;

function keys(): KeyPairKeyObjectResult {
  return (pair ??= generateKeyPairSync('rsa', { modulusLength: 2048 }));
}

function encoded(part: object): string {
  return Buffer.from(JSON.stringify(part)).toString('base64url');
}

export function certificates(): Record<string, string> {
  return { [KEY_ID]: keys().publicKey.export({ type: 'spki', format: 'pem' }).toString() };
}

export function idToken(claims: object, isSigned: boolean): string {
  const text = `${encoded({ alg: 'RS256', kid: KEY_ID, typ: 'JWT' })}.${encoded(claims)}`;
  return `${text}.${sign('sha256', Buffer.from(isSigned ? text : 'something else'), keys().privateKey).toString('base64url')}`;
}
