import type { SeenMessage } from '../../src/sandbox/slack/index.js';
import type { Violation } from './check.js';
import { TEAM_APPROVALS, TEAM_CHANNEL } from './production/team.js';
import { offers } from './reading.js';
import type { Stage } from './stage.js';
import type { Conversation } from './visit.js';

/** It gets a copy of each public card of the shared app. */
export const APPROVALS = 'CAPPROVALS';

/** The copies of the card that the request with this tag led to. A copy quotes the request. */
export function copiesOf({ slack }: Stage, tag: string): SeenMessage[] {
  return slack.history(APPROVALS).filter(({ text }) => new RegExp(`change ${tag}\\b`).test(text));
}

function stateOf(card: SeenMessage): string {
  return offers(card, 'Approve')
    ? 'open'
    : (/^(✅|🚫|⏳|⌛|This is closed|The answer of).*/mu.exec(card.text)?.[0] ?? card.text);
}

/** Each public card has one copy, which ends as the card does. No private card has any, nor one that cannot be approved. */
export function* checkCopies(stage: Stage, conversations: Conversation[]): Generator<Violation> {
  const kind = 'copies that differ from their card';
  for (const conversation of conversations) {
    const { root, name } = conversation;
    const cards = stage.slack
      .replies(root)
      .filter(({ text }) => text.includes('Arc wants to update') && !text.includes('update a deployment'));
    const copies =
      root.channel === TEAM_CHANNEL
        ? stage.slack.history(TEAM_APPROVALS).filter(({ text }) => text.includes(`Card ${name}m`))
        : copiesOf(stage, `${name}m\\d+`);
    const [wanted, shown] = [['CGENERAL', TEAM_CHANNEL].includes(root.channel) ? cards : [], copies].map((all) =>
      all.map(stateOf).join('; '),
    );
    if (wanted !== shown) yield { kind, detail: `the cards are "${wanted}", the copies "${shown}"`, conversation };
  }
}
