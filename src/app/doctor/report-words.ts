import { constants } from 'node:os';
import { isListed } from '../../google/refusals.js';
import type { Seen } from '../../process/unknowns.js';
import { reasonOf } from '../../slack/refusals.js';

// The only words in a report that come from outside. Even a code is text that somebody else chose.

const CAUSES = new Set(
  [
    // Google's statuses, and the bot's own beside them
    'CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS PERMISSION_DENIED',
    'RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED INTERNAL UNAVAILABLE DATA_LOSS',
    'UNAUTHENTICATED CREDENTIALS UNREACHABLE EMPTY_TURN BOT_ERROR unreachable',
    // Slack's passing faults
    'ratelimited internal_error fatal_error service_unavailable request_timeout not_from_slack no_answer',
    'invalid_message invalid_view',
    // The network
    'ENOTFOUND EAI_AGAIN UND_ERR_CONNECT_TIMEOUT UND_ERR_HEADERS_TIMEOUT UND_ERR_SOCKET SELF_SIGNED_CERT_IN_CHAIN',
    'DEPTH_ZERO_SELF_SIGNED_CERT UNABLE_TO_VERIFY_LEAF_SIGNATURE',
    ...Object.keys(constants.errno),
    // The store
    'newer-format older-replica unusable',
  ].flatMap((line) => line.split(' ')),
);

export function listedCause(code: string): string {
  return CAUSES.has(code) || reasonOf(code) || isListed(code) || /^http_\d{3}$/.test(code) ? code : 'unlisted';
}

const TYPES = new Set([
  'string',
  'number',
  'boolean',
  'null',
  'array',
  'object',
  'absent',
  'any',
  'not JSON',
  'enum value',
]);
/** Names of fields and methods, and Slack's pointers. The stored list may come from any version of the bot. */
const PATH = /^[\w.[\]()*]*$/;

export function listedUnknown({ from, kind, path, type, count }: Seen): Seen {
  return {
    from,
    kind,
    path: PATH.test(path) ? path : 'unlisted',
    type: TYPES.has(type) ? type : listedCause(type),
    count,
  };
}
