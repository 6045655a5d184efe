import type { IncomingHttpHeaders } from 'node:http';
import type { Service } from './service.js';

/** Whose token a call carries. */
export interface Caller {
  email: string;
  /** False once the token has expired or was revoked. */
  works: boolean;
  /** Unset, the token has them all. */
  scopes?: string[];
  lacks(permission: string): boolean;
}

export function callerOf(google: Service, { authorization = '' }: IncomingHttpHeaders): Caller {
  const lacks = (permission: string): boolean => google.denied.has(permission);
  if (authorization === `Bearer ${google.token}`) return { email: google.principal, works: true, lacks };
  const found = google.signIn.accounts.lookUp(authorization.replace(/^Bearer /, ''));
  if (!found) return { email: '', works: false, lacks };
  const { email, denied } = found.grant.account;
  return {
    email,
    works: found.works,
    scopes: found.grant.scopes,
    lacks: (permission) => lacks(permission) || denied.has(permission) || denied.has('*'),
  };
}
