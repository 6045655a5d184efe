import type { Call, Fault as ArcFault } from '../../src/sandbox/google/index.js';
import type { Fault as SlackFault } from '../../src/sandbox/slack/index.js';
import type { Random } from './random.js';
import type { Stage } from './stage.js';

/** The share of calls that meets each fault. */
export const RATES = {
  'Slack calls': { '429': 0.003, '5xx': 0.01, '5xx after applying': 0.01, 'lost reply': 0.01, delay: 0.01 },
  // A request that fails before Arc applies it can only end in Retry, since the bot cannot know that.
  'Arc requests': { '5xx': 0.002, '5xx after applying': 0.02, 'lost reply': 0.02, delay: 0.02 },
  // They are few, and would otherwise meet no fault in a run.
  restores: { '5xx after applying': 0.04, 'lost reply': 0.04, delay: 0.1 },
  'other Google calls': { '5xx': 0.02, 'lost reply': 0.01, delay: 0.01 },
};

/** Whether the call gives Arc something new to do. */
export function isRequest({ method, body }: Call): boolean {
  return method === 'streamChatAiAssistant' && !body?.attachOnly;
}

/** Spoils calls to both sandboxes until the returned function is called. */
export function spoilCalls({ slack, google, faults }: Stage, random: Random): () => void {
  function draw(group: keyof typeof RATES): string {
    const kind = random.draw<string>(RATES[group]);
    faults.add(group);
    if (kind) faults.add(`${group}: ${kind}`);
    return kind ?? '';
  }

  const spareSlack = slack.onCall(() => {
    const kinds: Record<string, SlackFault> = {
      '429': { retryAfterSeconds: 1 },
      '5xx': { status: 503 },
      '5xx after applying': { status: 500, apply: true },
      'lost reply': { dropReply: true },
      delay: { delayMs: random.between(200, 4_000) },
    };
    return kinds[draw('Slack calls')];
  });
  google.fault = (call) => {
    const kinds: Record<string, ArcFault> = {
      '5xx': { error: 'UNAVAILABLE' },
      '5xx after applying': { html: 502, after: true },
      'lost reply': { drop: true, after: true },
      delay: { delayMs: random.between(200, 2_000), after: random.chance(0.5) },
    };
    if (call.method === 'versions.restore') return kinds[draw('restores')];
    return kinds[draw(isRequest(call) ? 'Arc requests' : 'other Google calls')];
  };
  return () => {
    spareSlack();
    google.fault = undefined;
  };
}
