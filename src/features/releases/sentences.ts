import type { Obstacle } from './review.js';
import { startingPercent, type Outcome, type Plan } from './spec.js';

/** `name` is the deployment's, in quotes. */
export function obstacleSentence(obstacle: Obstacle, name: string): string {
  return {
    needless: `There is nothing to release: ${name} already serves what the draft holds.`,
    split: `${name} has a traffic split, so nothing can be released to it. End the split first: with Finish on its release, with /arc rollback, or in the console.`,
    no_deployment: `${name} has been deleted.`,
    no_version: 'Its version has been deleted.',
  }[obstacle];
}

export function sentence(outcome: Outcome, plan: Plan, about: { by: string; reference: string }): string {
  const [name, version] = [`“${plan.deployment.name}”`, `“${plan.version.label}”`];
  const advice = `Check it in the console. Reference: ${about.reference}`;
  const percent = startingPercent(plan);
  switch (outcome.kind) {
    case 'released':
      return `✅ Released. The bot read ${name} afterwards, and it served ${version}${percent ? ` to ${percent}% of callers` : ''}.`;
    case 'no_effect':
      return `⚠️ Google accepted the release, but ${name} does not serve ${version}. ${advice}`;
    case 'unchecked':
      return `⚠️ Google accepted the release, but ${name} could not be read afterwards. ${advice}`;
    case 'moved':
      return `⚠️ ${name} has moved since this was first compared, so nothing was sent. It needs a new approval.`;
    case 'untested':
      return `⚠️ Nothing was released: the evaluations have changed since ${about.by} saw them. Look again before you approve.`;
    case 'withdrawn':
      return `↩️ Withdrawn by ${outcome.by}. Nothing was released.`;
    case 'declined':
      return `🚫 Declined by ${outcome.by}. Nothing was released.`;
    case 'replaced':
      return `${outcome.by ? `${outcome.by} replaced this with a newer request` : 'A newer request has replaced this'}. Nothing was released.`;
    case 'expired':
      return '⌛ This request has ended after a week. Nothing was released.';
    case 'needless':
      return `Nothing was released: ${name} has moved, and serves the same as this already.`;
    case 'split':
    case 'no_deployment':
    case 'no_version':
      return `Nothing was released. ${obstacleSentence(outcome.kind, name)}`;
  }
}
