import { setTimeout as sleep } from 'node:timers/promises';
import type { Fault as GoogleFault } from '../../src/sandbox/google/index.js';
import { PASSING_ERRORS, type Fault as SlackFault } from '../../src/sandbox/slack/index.js';
import { UNKNOWN_ERROR } from './call-faults.js';
import type { Random } from './random.js';
import type { Stage } from './stage.js';

/** Begins an outage, and returns its end. */
type Outage = () => () => void;

function slackOutages({ slack }: Stage): Record<string, Outage> {
  const answering = (fault: SlackFault) => () => slack.failAll(fault);
  return {
    unreachable: () => (slack.setOutage(true), () => slack.setOutage(false)),
    'HTML under 200': answering({ html: true }),
    'HTML under 403': answering({ html: true, status: 403 }),
    'a passing code': answering({ error: PASSING_ERRORS[0] }),
    'an unknown code': answering({ error: UNKNOWN_ERROR }),
  };
}

function googleOutages(stage: Stage): Record<string, Outage> {
  const answering = (fault: GoogleFault) => () => {
    stage.googleOutage = fault;
    // Arc works on, unheard.
    for (const turn of stage.running) turn.cut();
    return () => (stage.googleOutage = undefined);
  };
  return {
    '503': answering({ error: 'UNAVAILABLE' }),
    '401': answering({ error: 'UNAUTHENTICATED' }),
    '429': answering({ error: 'RESOURCE_EXHAUSTED', retryAfter: 1 }),
    'HTML under 502': answering({ html: 502 }),
  };
}

async function play(stage: Stage, side: string, outages: Record<string, Outage>, random: Random): Promise<void> {
  const { outageMinutes, speed } = stage.plan;
  const kinds = random.shuffled(Object.keys(outages));
  for (const [index, minutes] of random.shuffled(outageMinutes).entries()) {
    // The two sides draw their own gaps, so their outages sometimes overlap.
    await sleep(random.between(5_000, 15_000) * (speed === 1 ? 6 : 1));
    const kind = kinds[index % kinds.length];
    stage.faults.add(`${side} out for ${minutes} min, ${kind}`);
    stage.diary.push(`${new Date().toISOString()} ${side} goes out: ${kind}`);
    const end = outages[kind]();
    stage.outages++;
    await sleep((minutes * 60_000) / speed);
    stage.outages--;
    stage.outageEndedAt = Date.now();
    end();
    stage.diary.push(`${new Date().toISOString()} ${side} is back`);
  }
}

/** Takes Slack and Google away for minutes at a time, while people go on and processes die. */
export async function playOutages(stage: Stage, random: Random): Promise<void> {
  if (!stage.plays('outages')) return;
  await Promise.all([
    play(stage, 'Slack', slackOutages(stage), random.fork('slack')),
    play(stage, 'Google', googleOutages(stage), random.fork('google')),
  ]);
}
