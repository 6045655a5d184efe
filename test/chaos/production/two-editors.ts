import type { Call, TurnRecord } from '../../../src/sandbox/google/index.js';
import type { SeenMessage } from '../../../src/sandbox/slack/index.js';
import type { Violation } from '../check.js';
import { trimmings } from '../reading.js';
import { emailOf } from '../sign-ins.js';
import type { Stage } from '../stage.js';
import type { Conversation } from '../visit.js';
import { EDITORS, isProduction, MEMBER, nameOf } from './team.js';

/** The scripted Arc writes a card's id on it. */
export function isCard(message: SeenMessage, id: string): boolean {
  return trimmings(message).includes(`Card ${id}.`);
}

/** Words end in their tag. They are their author's, whoever pressed Retry. */
export function authorOf({ authors }: Stage, words = ''): string | undefined {
  return authors.get(words.split(' ').at(-1)!);
}

export function approvedCard({ body }: Call): string | undefined {
  const answer = body?.confirmationResponse as { confirmationId: string; confirmed?: boolean } | undefined;
  return answer?.confirmed ? answer.confirmationId : undefined;
}

/**
 * Who may not approve a card, going by what reached Arc. Its asker is whoever last sent words before it was raised.
 * If that is no editor, all who have sent words since the last approval are barred too.
 */
export function barredFrom(stage: Stage, card: string): string[] {
  const raisedBy = stage.cards.get(card)!;
  const { turns } = stage.google;
  const before = turns.slice(0, turns.indexOf(raisedBy) + 1).filter(({ session }) => session === raisedBy.session);
  const authorsIn = (some: TurnRecord[]): string[] =>
    some.flatMap(({ request: { answer, message } }) => authorOf(stage, answer ? answer.answerText : message) ?? []);
  const asker = authorsIn(before).at(-1)!;
  const sinceApproval = before.slice(before.findLastIndex(({ request }) => request.answer?.confirmed) + 1);
  return [...new Set([MEMBER, asker, ...(EDITORS.includes(asker) ? [] : authorsIn(sinceApproval))])];
}

/** An approval is forbidden if only barred people had pressed, or if it bears the token or the name of one. */
export function* checkApprovals(stage: Stage, conversations: Conversation[]): Generator<Violation> {
  const { google, slack, production } = stage;
  for (const call of google.calls) {
    const card = approvedCard(call);
    if (!card || !isProduction(call.name)) continue;
    const conversation = conversations.find(({ name }) => card.startsWith(`${name}m`))!;
    const barred = barredFrom(stage, card);
    const pressers = production.presses
      .filter((it) => it.card === card && it.label === 'Approve' && it.atMs <= call.atMs)
      .map(({ user }) => user);
    const shown = slack.replies(conversation.root).findLast((message) => isCard(message, card))?.text;
    const named = barred.find(
      (user) => call.caller === emailOf(stage, user) || shown?.includes(`Approved by ${nameOf(user)}`),
    );
    if (!named && pressers.some((user) => !barred.includes(user))) continue;
    const by = named ?? ([...new Set(pressers)].join(' or ') || 'nobody');
    const detail = `${card} was approved by ${by} at ${new Date(call.atMs).toISOString()}; barred: ${barred.join()}`;
    yield { kind: 'forbidden approvals', detail, conversation };
  }
}
