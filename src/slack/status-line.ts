import type { SlackApi } from './api.js';
import type { Budget } from './budget.js';
import type { Place } from './place.js';

const METHOD = 'assistant.threads.setStatus';

/**
 * Sets the line of text that Slack shows under a thread until the next reply, or for two minutes. It is the one sign
 * of life with a large budget. It is set now or not at all: a late one could land after the reply.
 */
export async function setStatusLine(api: SlackApi, budget: Budget, place: Place, status: string): Promise<boolean> {
  try {
    if (!api.offers(METHOD, place.channel) || !(await budget.take(METHOD, 'live')).granted) return false;
    await api.send(METHOD, { channel_id: place.channel, thread_ts: place.root, status });
    return true;
  } catch (error) {
    api.log.debug({ err: error }, 'an optional Slack call failed');
    return false;
  }
}
