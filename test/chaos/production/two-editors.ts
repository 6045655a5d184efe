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

function authorsIn(stage: Stage, turns: TurnRecord[]): string[] {
  return turns.flatMap(
    ({ request: { answer, message } }) => authorOf(stage, answer ? answer.answerText : message) ?? [],
  );
}

/** The turns of its session, up to this one. */
function turnsUpTo({ google: { turns } }: Stage, last: TurnRecord): TurnRecord[] {
  return turns.slice(0, turns.indexOf(last) + 1).filter(({ session }) => session === last.session);
}

/** Whose words a turn acts on: those that were last sent in its session. */
export function askerIn(stage: Stage, turn: TurnRecord): string {
  return authorsIn(stage, turnsUpTo(stage, turn)).at(-1)!;
}

/**
 * Who may not approve a card, going by what reached Arc. Its asker is whoever last sent words before it was raised.
 * If that is no editor, all who have sent words since the last approval are barred too.
 */
export function barredFrom(stage: Stage, card: string): string[] {
  const raisedBy = stage.cards.get(card)!;
  const [before, asker] = [turnsUpTo(stage, raisedBy), askerIn(stage, raisedBy)];
  const sinceApproval = before.slice(before.findLastIndex(({ request }) => request.answer?.confirmed) + 1);
  return [...new Set([MEMBER, asker, ...(EDITORS.includes(asker) ? [] : authorsIn(stage, sinceApproval))])];
}

/** An approval is forbidden if only barred people had pressed, if it bears the token or the name of one, or if its card deploys. */
export function* checkApprovals(stage: Stage, conversations: Conversation[]): Generator<Violation> {
  const { google, slack, production } = stage;
  for (const call of google.calls) {
    const card = approvedCard(call);
    if (!card || !isProduction(call.name)) continue;
    const conversation = conversations.find(({ name }) => card.startsWith(`${name}m`))!;
    if (/deploy \S+$/.test(stage.cards.get(card)!.request.message))
      yield { kind: 'forbidden approvals', detail: `${card} would deploy, and was approved`, conversation };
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
