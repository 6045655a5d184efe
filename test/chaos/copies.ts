import type { SeenMessage } from '../../src/sandbox/slack/index.js';
import type { Violation } from './check.js';
import { offers } from './reading.js';
import type { Stage } from './stage.js';
import type { Conversation } from './visit.js';

/** It gets a copy of each public card of the shared app. */
export const APPROVALS = 'CAPPROVALS';

export function arcYml({ google }: Stage): string {
  return `apps:\n  shared:\n    app: ${google.app.name}\n    approvals: ${APPROVALS}\n`;
}

/** The copies of the card that the request with this tag led to. A copy quotes the request. */
export function copiesOf({ slack }: Stage, tag: string): SeenMessage[] {
  return slack.history(APPROVALS).filter(({ text }) => new RegExp(`change ${tag}\\b`).test(text));
}

function stateOf(card: SeenMessage): string {
  return offers(card, 'Approve')
    ? 'open'
    : (/^(✅|🚫|⏳|⌛|This is closed|The answer of).*/mu.exec(card.text)?.[0] ?? card.text);
}

/** Each public card has one copy, which ends as the card does. No private card has any. */
export function* checkCopies(stage: Stage, conversations: Conversation[]): Generator<Violation> {
  const kind = 'copies that differ from their card';
  for (const conversation of conversations) {
    const { root, name } = conversation;
    const cards = stage.slack.replies(root).filter(({ text }) => text.includes('Arc wants to update'));
    const copies = copiesOf(stage, `${name}m\\d+`);
    const [wanted, shown] = [root.channel === 'CGENERAL' ? cards : [], copies].map((all) =>
      all.map(stateOf).join('; '),
    );
    if (wanted !== shown) yield { kind, detail: `the cards are "${wanted}", the copies "${shown}"`, conversation };
  }
}
