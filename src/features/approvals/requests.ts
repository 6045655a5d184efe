import type { Rule } from '../../access/policy.js';
import { excerpt } from '../../conversation/quotes.js';
import type { RequestKinds } from '../../conversation/request-kind.js';
import type { Request } from '../../conversation/request.js';
import type { Thread } from '../../conversation/thread.js';
import { hasReason, type Failure } from '../../ui/failure.js';
import { whoAnswers } from './answers.js';
import { moveCard, sendingCard } from './cards.js';
import { barredFrom } from './deciders.js';
import { decisionNews } from './notices.js';
import { APPROVALS, deploys, type CardRequest } from './spec.js';

/** How Arc refuses an answer to a card that it no longer waits on is not published; these are the likely ways. */
const CARD_GONE = ['INVALID_ARGUMENT', 'NOT_FOUND', 'FAILED_PRECONDITION'];

function meansCardIsGone(failure: Failure): boolean {
  if (failure.source === 'google') return CARD_GONE.includes(failure.fault.status);
  return hasReason(failure, 'EMPTY_TURN', 'NO_SESSION');
}

/** What a request says to a card: a verdict on its action, or only the answer to a question. */
export function verdictOf(
  thread: Thread,
  request: Request,
): { verdict: 'approved' | 'declined' | 'replied'; tool?: string } | 'answer' | undefined {
  const body = thread.part(APPROVALS).own(request);
  if (body?.kind !== 'decision') return body && 'answer';
  const { answer, tool } = body;
  if ('confirmed' in answer) return { verdict: answer.confirmed ? 'approved' : 'declined', tool };
  return tool && !tool.includes('ask_user') ? { verdict: 'replied', tool } : 'answer';
}

const common = {
  runs: 'turn',
  carriesNotes: true,
  may(thread: Thread, { cardId }: CardRequest): Rule {
    const panel = sendingCard(thread, cardId);
    return panel ? whoAnswers(panel) : 'ask';
  },
  dropped(thread: Thread, { cardId }: CardRequest): void {
    const panel = sendingCard(thread, cardId);
    if (panel) moveCard(thread, panel, { state: 'open' });
  },
} as const;

export const cardRequests: RequestKinds<CardRequest> = {
  decision: {
    ...common,
    describe: (_, __, by) => `the answer of ${by.name} to a card`,
    compose: (_, { answer }) => ({ message: '', confirmationResponse: answer }),
    mayRetry: () => false,
    asker: (body) => body.asker,
    announce({ cardId }, thread) {
      const panel = sendingCard(thread, cardId);
      return panel && decisionNews(panel);
    },
    approval: ({ answer, tool, targets }) =>
      'confirmed' in answer && answer.confirmed ? { tool, targets } : undefined,
    effect({ answer, tool, targets }) {
      if (!('confirmed' in answer)) return undefined;
      if (!answer.confirmed) return 'wordless';
      return deploys(tool, targets) ? 'deploy' : undefined;
    },
    barred(thread, { cardId, answer }) {
      const panel = sendingCard(thread, cardId);
      return panel && 'confirmed' in answer && answer.confirmed ? barredFrom(thread, panel) : [];
    },
    review(thread, { cardId }, _, failure) {
      if (!failure || !sendingCard(thread, cardId) || !meansCardIsGone(failure)) return undefined;
      const detail = failure.source === 'google' ? failure.fault.detail : failure.detail;
      return { failure: { source: 'bot', reason: 'CARD_GONE', detail } };
    },
  },
  options: {
    ...common,
    describe: (_, { text }, by) => excerpt(text, by),
    asker: (body) => body.asker,
    compose: (_, { text }) => ({ message: text }),
    // A card that opens again is its own Retry.
    mayRetry: (thread, { cardId }) => !sendingCard(thread, cardId),
  },
};
