import { request, type Dispatcher } from 'undici';
import { z } from 'zod';
import { asSlackError, fromAnswer, type SlackError } from './error.js';

const METHOD = 'response_url';

const answer = z.looseObject({ ok: z.boolean(), error: z.unknown().optional() });

/** Slack answers here with JSON, or with a bare `ok` or code. */
function read(text: string): z.output<typeof answer> | undefined {
  return text.startsWith('{') ? answer.safeParse(JSON.parse(text)).data : undefined;
}

/** Gives a private answer by a command's or a press's own address. Resolves to why Slack did not take it, if it did not. */
export async function respond(
  url: string,
  message: object,
  dispatcher: Dispatcher,
  signal: AbortSignal,
): Promise<SlackError | undefined> {
  try {
    const { statusCode, body } = await request(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ response_type: 'ephemeral', ...message }),
      dispatcher,
      headersTimeout: 15_000,
      signal,
    });
    const text = (await body.text()).trim();
    const json = read(text);
    // A page is a proxy's or an outage's, whatever its status.
    const isTaken = statusCode === 200 && json?.ok !== false && !text.startsWith('<');
    return isTaken ? undefined : fromAnswer(METHOD, json ?? { error: text }, message);
  } catch (error) {
    return asSlackError(METHOD, error);
  }
}
