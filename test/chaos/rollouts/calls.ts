import { ROOT_AGENT } from '../../../src/sandbox/google/agent.js';
import type { Exchange } from '../../../src/sandbox/google/conversation.js';
import type { App } from '../../../src/sandbox/google/index.js';
import { BAD_LINES, SIGNS, type Sign } from '../../../src/sandbox/google/signs.js';
import type { Hands } from '../releases/hands.js';

// The production app's callers, and what really happened in their calls.

/** It is in every sentence of every caller, and nowhere else. */
export const CALLERS_WORD = 'quillfeather';

/** One bad line in the front desk's instruction brings each of these about in every call. */
export const PLAIN_SIGNS: Sign[] = ['handover', 'slow', 'code'];

export interface TrueCall {
  id: string;
  /** Its display name. */
  deployment: string;
  version: string;
  signs: Sign[];
  atMs: number;
}

const SHOWS: Record<Sign, (turn: Exchange['turn']) => unknown> = {
  handover: ({ output }) => JSON.stringify(output ?? {}).includes('session_escalated'),
  tool: ({ chunks }) => JSON.stringify(chunks ?? []).includes('"error"'),
  guardrail: ({ guardrails }) => guardrails?.some(({ triggered }) => triggered),
  slow: ({ latencyMs = 0 }) => latencyMs > 3_000,
  code: ({ text }) => text?.includes('default_api.'),
};

/** In any version one caller in ten is handed over, and one waits too long. */
function sentences(index: number): string[] {
  const wish = { 3: 'Get me a person', 7: 'It is on my statement' }[index % 10] ?? 'Goodbye';
  return [`My name is ${CALLERS_WORD}`, `${wish}, says ${CALLERS_WORD}`];
}

/** They reach whatever the deployment serves now. */
export function letCallersCall({ stage, id: deployment, name }: Hands, count: number): void {
  const { google, production, releases, work } = stage;
  if (!stage.plays('rollouts')) return;
  const { app } = production;
  const says = (index: number): string[] => sentences(releases.calls.length + index);
  for (const id of google.callers.traffic(app, { count, deployment, says })) {
    const call = google.callers.logOf(app).get(id)!;
    const exchanges = call.exchanges();
    const signs = SIGNS.filter((sign) => exchanges.some(({ turn }) => SHOWS[sign](turn)));
    releases.calls.push({ id, deployment: name, version: exchanges[0].appVersion!, signs, atMs: call.startMs });
    work.add('rollouts: calls by callers');
  }
}

/** The signs that a version shows in every call. */
export function flawsOf(app: App, version: string): Sign[] {
  const instruction = String(app.everSaved(version)?.resources.get(ROOT_AGENT)?.instruction);
  return PLAIN_SIGNS.filter((sign) => instruction.includes(BAD_LINES[sign]));
}
