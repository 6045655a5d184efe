import type { Call, Fault as ArcFault } from '../../src/sandbox/google/index.js';
import { PASSING_ERRORS, PASSING_UPDATE_ERRORS, type Fault as SlackFault } from '../../src/sandbox/slack/index.js';
import type { Random } from './random.js';
import type { Stage } from './stage.js';

export const UNKNOWN_ERROR = 'a_code_from_next_year';

/** The share of calls that meets each fault. */
export const RATES = {
  'Slack calls': { '429': 0.003, '5xx': 0.01, '5xx after applying': 0.01, 'lost reply': 0.01, delay: 0.01 },
  'odd Slack answers': { HTML: 0.004, 'HTML after applying': 0.004, 'passing code': 0.004, 'unknown code': 0.004 },
  // A request that fails before Arc applies it can only end in Retry, since the bot cannot know that.
  'Arc requests': { '5xx': 0.002, '5xx after applying': 0.02, 'lost reply': 0.02, delay: 0.02 },
  // They are few, and would otherwise meet no fault in a run.
  restores: { '5xx after applying': 0.04, 'lost reply': 0.04, delay: 0.1 },
  moves: { '5xx': 0.05, '5xx after applying': 0.1, 'lost reply': 0.1, delay: 0.1 },
  'other Google calls': { '5xx': 0.02, 'lost reply': 0.01, delay: 0.01 },
};

/** Whether the call gives Arc something new to do. */
export function isRequest({ method, body }: Call): boolean {
  return method === 'streamChatAiAssistant' && !body?.attachOnly;
}

/** Google's answer says that the call did nothing, so it may be confirmed or made again. */
export function wasTurnedAway({ httpStatus = 0 }: Call): boolean {
  return [400, 401, 403, 429].includes(httpStatus);
}

/** Spoils calls to both sandboxes until the returned function is called. */
export function spoilCalls(stage: Stage, random: Random): () => void {
  const { slack, google, faults } = stage;

  function draw(group: keyof typeof RATES): string {
    const kind = random.draw<string>(RATES[group]);
    faults.add(group);
    if (kind) faults.add(`${group}: ${kind}`);
    return kind ?? '';
  }

  const spareSlack = slack.onCall(({ method }) => {
    const passing = method === 'chat.update' ? [...PASSING_ERRORS, ...PASSING_UPDATE_ERRORS] : PASSING_ERRORS;
    const kinds: Record<string, SlackFault> = {
      '429': { retryAfterSeconds: 1 },
      '5xx': { status: 503 },
      '5xx after applying': { status: 500, apply: true },
      'lost reply': { dropReply: true },
      delay: { delayMs: random.between(200, 4_000) },
      HTML: { html: true, status: random.shuffled([200, 403, 404, 502])[0] },
      'HTML after applying': { html: true, apply: true },
      'passing code': { error: random.shuffled(passing)[0] },
      'unknown code': { error: UNKNOWN_ERROR, apply: random.chance(0.5) },
    };
    return kinds[draw('Slack calls')] ?? (stage.plays('odd-answers') ? kinds[draw('odd Slack answers')] : undefined);
  });
  google.fault = (call) => {
    const given = stage.googleOutage ?? stage.aimedFault?.(call);
    if (given) return given;
    const kinds: Record<string, ArcFault> = {
      '5xx': { error: 'UNAVAILABLE' },
      '5xx after applying': { html: 502, after: true },
      'lost reply': { drop: true, after: true },
      delay: { delayMs: random.between(200, 2_000), after: random.chance(0.5) },
    };
    if (call.method === 'versions.restore') return kinds[draw('restores')];
    if (call.method === 'deployments.patch') return kinds[draw('moves')];
    return kinds[draw(isRequest(call) ? 'Arc requests' : 'other Google calls')];
  };
  return () => {
    spareSlack();
    google.fault = undefined;
  };
}
