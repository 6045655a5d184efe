import { pinging } from '../../ui/answers.js';
import type { Message } from '../../ui/blocks.js';
import { guardsAction, ownerOf, type CardPanel, type Decided, type Decision } from './spec.js';

// How the asker hears of what somebody else has decided.

const REPLIED = 'did not approve your request, but replied to Arc';
const DEEDS: Partial<Record<Decision['verb'] | Decided['verb'], string>> = {
  approved: 'approved your request',
  declined: 'declined your request',
  withdrawn: 'withdrew your request',
  replaced: 'chose a release in place of your card',
};

function deedSentence({ by, verb }: Decision | Decided): string {
  return `${by.name} ${DEEDS[verb] ?? REPLIED}.`;
}

/** The head of Arc's answer to the decision on this card. Nobody is told of their own. */
export function decisionNews(panel: CardPanel): { heading: string; alert: string; alerted: string[] } | undefined {
  if (panel.status.state !== 'sending' || !guardsAction(panel)) return undefined;
  const { decision } = panel.status;
  const alerted = [...new Set([panel.asker.id, ownerOf(panel).id])].filter((id) => id !== decision.by.id);
  const sentence = deedSentence(decision);
  return alerted.length > 0 ? { heading: sentence, alert: sentence, alerted } : undefined;
}

export function renderDecided(decided: Decided): Message[] {
  return [pinging([decided.asker], deedSentence(decided))];
}
