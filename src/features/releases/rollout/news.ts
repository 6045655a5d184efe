import { threadPanel } from '../../../conversation/feature.js';
import type { Thread } from '../../../conversation/thread.js';
import type { Action } from '../../../runtime/action.js';
import type { Chore } from '../../../runtime/context.js';
import type { Press } from '../../../runtime/panels.js';
import { pinging } from '../../../ui/answers.js';
import { actions, context, link, markup, type Message } from '../../../ui/blocks.js';
import type { Buttons } from '../../../ui/buttons.js';
import { listingCalls } from '../../bad-calls/index.js';
import { rollingBack } from '../../rollback/index.js';
import type { Rollout, RolloutNews } from '../rollout-spec.js';
import { hasWayBack, RELEASES, watchedIn, type Request } from '../spec.js';
import { isOver, splitOf } from './state.js';

// An edit notifies nobody, so what the asker and the approvers must hear of is a message of its own.

type Subject = RolloutNews['subject'];

/** After a restore, news that is in Slack already is known by these words. */
export const NEWS_WORDS: Record<RolloutNews['kind'], string> = {
  worse: 'does worse on real calls',
  blind: 'is not being judged',
  reminder: 'has stood at',
};

export function subjectOf({ plan }: Request): Subject {
  return { deployment: plan.deployment.id, version: plan.version.id, from: plan.rollout?.beganAt ?? plan.askedAt };
}

/** What the buttons do, on the release's message and on its news. */
export function goingBack(thread: Thread, { deployment, version }: Subject, { visitor, button }: Press): Action {
  return rollingBack(thread, visitor, { deployment, released: version, from: button });
}

export function showingCalls(thread: Thread, subject: Subject, { visitor }: Press): Action {
  return listingCalls(thread, visitor, { app: thread.link.app, ...subject });
}

function render(news: RolloutNews, button: Buttons<'rollback' | 'calls'>, isCopy = false): Message[] {
  const { text, blocks } = pinging(isCopy ? news.inCopy : news.here, news.text);
  const buttons = [
    ...(news.hasWayBack && !news.isOver && news.kind !== 'blind'
      ? [button('rollback', 'Roll back', { style: 'danger' })]
      : []),
    ...(news.kind === 'worse' ? [button('calls', 'Bad calls')] : []),
  ];
  const origin = isCopy && news.link ? [context(markup(link(news.link, 'The release')))] : [];
  return [{ text, blocks: [...blocks, ...origin, ...actions(...buttons)] }];
}

export const newsKind = threadPanel({
  render: (news: RolloutNews, button: Buttons<'rollback' | 'calls'>) => render(news, button),
  renderCopy: (news, button) => render(news, button, true),
  isOpen: (news) => !news.isOver,
  keepsButton: () => true,
  buttons: {
    rollback: (thread, { subject }, press) => goingBack(thread, subject, press),
    calls: (thread, { subject }, press) => showingCalls(thread, subject, press),
  },
});

/** Each kind is told once. An approver may have no way into the thread, so they hear it where they were asked. */
export function tell(
  thread: Thread,
  request: Request,
  rollout: Rollout,
  kind: RolloutNews['kind'],
  text: string,
): void {
  if (rollout.told.includes(kind)) return;
  rollout.told.push(kind);
  const { asker, approvals, route, link: url } = request.plan;
  const approvers = approvals.map(({ by }) => by).filter(({ id }) => id !== asker.id);
  const isCopied = route?.state === 'sent' && !thread.copies.refusalOf(request.id);
  const id = thread.newPanelId();
  thread.copies.follow(id, request.id);
  thread.part(RELEASES).show({
    type: 'rollout-news',
    id,
    request: request.id,
    subject: subjectOf(request),
    kind,
    text,
    here: [asker, ...(isCopied ? [] : approvers)],
    inCopy: approvers,
    link: url,
    hasWayBack: hasWayBack(request),
  });
}

/** Takes Roll back from news that is out of date. */
export function newsChores(thread: Thread): Chore[] {
  const { panels, update } = thread.part(RELEASES);
  const holds = ({ request, kind }: RolloutNews): boolean => {
    const plan = watchedIn(thread).find(({ id }) => id === request)?.plan;
    return !!plan && (kind === 'reminder' ? !!splitOf(plan) : !isOver(plan));
  };
  return panels('rollout-news')
    .filter((news) => !news.isOver && !holds(news))
    .map((news) => ({ key: `close ${news.id}`, run: () => update(news, { isOver: true }) }));
}
