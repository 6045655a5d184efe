import type { IncomingMessage } from 'node:http';
import { defaultBodyLimit, HTTPModuleFunctions, isRawBodyError, isValidSlackRequest } from '@slack/bolt';

const { isBufferedIncomingMessage, parseAndVerifyHTTPRequest, parseHTTPRequestBody } = HTTPModuleFunctions;

/** Why a request to `/slack/events` is turned away. */
interface Refusal {
  status: number;
  /** For the log. */
  why: string;
  /** How far this machine's clock is ahead of a rightly signed request's timestamp. */
  aheadSeconds?: number;
}

const MALFORMED = 'is malformed or too large';

/** Bolt looks at the time before the signature, so the signature is checked again as of the request's own time. */
function whyUnverified(request: IncomingMessage, signingSecret: string): Refusal {
  const signedAt = Number(request.headers['x-slack-request-timestamp']);
  const isSigned =
    isBufferedIncomingMessage(request) &&
    isValidSlackRequest({
      signingSecret,
      body: request.rawBody.toString(),
      headers: {
        'x-slack-signature': String(request.headers['x-slack-signature']),
        'x-slack-request-timestamp': signedAt,
      },
      nowMilliseconds: signedAt * 1000,
    });
  if (!isSigned) return { status: 401, why: 'is not signed with SLACK_SIGNING_SECRET' };
  return {
    status: 401,
    why: 'has the right signature, but is over five minutes old by this machine’s clock; set the clock, unless the request is a replay',
    aheadSeconds: Math.round(Date.now() / 1000 - signedAt),
  };
}

/** Bolt's own listener throws on a body of `null`, and then never answers. */
export async function refusalOf(request: IncomingMessage, signingSecret: string): Promise<Refusal | undefined> {
  let isVerified = false;
  try {
    const buffered = await parseAndVerifyHTTPRequest({ signingSecret, bodyLimit: defaultBodyLimit }, request);
    isVerified = true;
    const body: unknown = parseHTTPRequestBody(buffered);
    if (typeof body === 'object' && body !== null && !Array.isArray(body)) return undefined;
  } catch (error) {
    if (isRawBodyError(error)) return { status: error.statusCode, why: MALFORMED };
    if (!isVerified) return whyUnverified(request, signingSecret);
  }
  return { status: 400, why: MALFORMED };
}
