import type { Button, KnownBlock } from '@slack/types';
import { outcomeText } from '../../conversation/confirmed/view.js';
import { routeSentence } from '../../conversation/sharing/route.js';
import { DRAFT } from '../../google/studio.js';
import { summaryMarkdown } from '../../studio/compare/summary.js';
import { listOf, MARKDOWN, MRKDWN } from '../../studio/wording.js';
import { mentioning } from '../../ui/answers.js';
import { appLink, appTitle } from '../../ui/app-label.js';
import {
  actions,
  context,
  link,
  literal,
  localTime,
  markup,
  notification,
  plain,
  plural,
  section,
  type Message,
} from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import { explain } from '../../ui/failure.js';
import type { Pager } from '../../ui/markdown/pager.js';
import { pack } from '../../ui/pack.js';
import { isEvaluating } from './evaluate.js';
import { DOUBTS, evidenceBlock } from './evidence-view.js';
import { makersIn } from './makers.js';
import { isUsual, neededSentence } from './needed.js';
import { FIRST_PERCENT } from './rollout-spec.js';
import { comparisonBlocks, hasBadCalls, servesLine, stepButtons } from './rollout/view.js';
import { sentence } from './sentences.js';
import {
  barredIn,
  doubtIn,
  expiryOf,
  hasWayBack,
  mayBeLive,
  maySplit,
  NAMED,
  startingPercent,
  type Plan,
  type Request,
} from './spec.js';

// One message, from the request to its result. Slack counts its Markdown as 40 blocks of 50, so it has ten others at most.

export type Verb =
  | 'approve'
  | 'decline'
  | 'withdraw'
  | 'evaluate'
  | 'note'
  | 'share'
  | 'cancel'
  | 'rollback'
  | 'start'
  | 'widen'
  | 'finish'
  | 'calls';

export const WORDING = { ...NAMED, sentence };
/** Of a message's size, what the Markdown may take beside the longest note, reasons and evidence. */
const MOST_MARKDOWN_CHARS = 7_000;

export function changesMarkdown(plan: Plan): string {
  const { changes, live, version, deployment } = plan;
  if (live.id === DRAFT && changes.total === 0)
    return literal(
      `Nothing changes for callers: “${deployment.name}” serves the draft, and this pins it to a version.`,
    );
  if (live.id !== DRAFT && live.equalAt <= version.equalAt) return withMakers(plan);
  const later = live.id === DRAFT ? 'Callers hear the draft, which has changed' : `“${live.label}” was saved`;
  return `${literal(`⚠️ ${later} after this version. Approving takes those later changes away from callers.`)}\n\n${summaryMarkdown(changes)}`;
}

function withMakers({ changes, makers, otherMakers }: Plan): string {
  const others = otherMakers.length > 0 ? `\n${makersIn(MARKDOWN, otherMakers)}.` : '';
  const full = summaryMarkdown(changes, ({ path }) => makersIn(MARKDOWN, makers[path])) + others;
  if (full.length <= MOST_MARKDOWN_CHARS) return full;
  // Many people have changed the same resources. The marked ones come first.
  const ink = { ...MARKDOWN, link: (_: string, label: string) => label };
  const noteOn = ({ path }: { path: string }): string => {
    const [first, ...rest] = makers[path] ?? [];
    return makersIn(ink, first && [first]) + (rest.length > 0 ? ' and others' : '');
  };
  return summaryMarkdown(changes, noteOn) + (others && `\n${makersIn(ink, otherMakers.slice(0, 2))}, among others.`);
}

function heading({ plan, app, state }: Request): string {
  const { asker, version, deployment, live, changes } = plan;
  const isReleased = state.stage === 'closed' && state.outcome.kind === 'released';
  const isOver = state.stage === 'closed' && !isReleased;
  const verb = isReleased ? 'released' : `${isOver ? 'asked' : 'asks'} to release`;
  const what = changes.total > 0 ? plural(changes.total, 'change') : 'the draft';
  const before = live.id === DRAFT ? 'the draft' : `“${live.label}”`;
  return [
    `${isOver ? '' : '🚀 '}*${MRKDWN.text(asker.name)} ${verb} ${what}* to “${MRKDWN.text(deployment.name)}” of ${appLink(app)}`,
    MRKDWN.text(`“${version.label}” in place of ${before}`),
  ].join('\n');
}

function reasonLines({ approvals }: Plan): string[] {
  return approvals.flatMap(({ by, reason }) => (reason ? `${by.name}’s reason: “${reason}”` : []));
}

function shareOf(plan: Plan): string {
  const percent = startingPercent(plan);
  return percent ? ` for ${percent}% of callers` : '';
}

function closedText(request: Request): string {
  const { state, plan } = request;
  if (state.stage !== 'closed' || state.outcome.kind !== 'released') return outcomeText(MRKDWN, WORDING, request);
  const approvers = listOf(plan.approvals.map(({ by }) => MRKDWN.text(by.name)));
  const undone = plan.rolledBackBy === undefined ? '' : `\n↩️ Rolled back by ${MRKDWN.text(plan.rolledBackBy)}.`;
  return `✅ Approved by ${approvers}, and put live on “${MRKDWN.text(plan.deployment.name)}”${shareOf(plan)}, ${localTime(state.outcome.at)}.${undone}`;
}

function openText(request: Request): string {
  const { plan, app } = request;
  const { stale, setback } = plan;
  if (stale) {
    const failure = stale.failure ? ` That has not worked yet. ${explain(stale.failure, app.name)}` : '';
    return MRKDWN.text(`⏳ “${plan.deployment.name}” has moved, so nothing was sent. Comparing anew…${failure}`);
  }
  const doubt = doubtIn(plan);
  return [
    setback && outcomeText(MRKDWN, WORDING, { ...request, state: { stage: 'closed', ...setback } }),
    !isUsual(request) && neededSentence(request),
    doubt && `Approving asks for a reason: ${DOUBTS[doubt]}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

function statusText(request: Request): string {
  const { state } = request;
  if (state.stage === 'open') return openText(request);
  if (state.stage === 'closed') return [closedText(request), servesLine(request.plan)].filter(Boolean).join('\n');
  return `⏳ Approved by ${MRKDWN.text(state.by.name)}. ${state.stage === 'sent' ? 'Releasing…' : 'Checking the deployment…'}`;
}

function openButtons({ plan, app }: Request, button: Buttons<Verb>, isCopy: boolean): Button[] {
  const { evidence, route, deciders, asker, stale, round } = plan;
  const isOffered = !isCopy && route?.state === 'offered';
  const isEditor = !Array.isArray(deciders) || deciders.some(({ id }) => id === asker.id);
  // The asker is the one who is looking, so the step that is theirs to take comes first.
  const mustAsk = isOffered && (!isEditor || barredIn(plan, app).length > 0);
  const isGreen = evidence !== 'unknown' && evidence.passed === evidence.total && !evidence.mishap;
  return [
    mustAsk && button('share', 'Ask for approval', { style: 'primary' }),
    !stale && button('approve', 'Approve', { index: round, style: mustAsk ? undefined : 'primary' }),
    !stale && maySplit(plan) && button('start', `Start with ${FIRST_PERCENT}%`, { index: round }),
    !isGreen && !isEvaluating(plan) && button('evaluate', 'Evaluate'),
    button('decline', 'Decline', { style: 'danger' }),
    isOffered && !mustAsk && button('share', 'Ask for approval'),
    !isCopy && !plan.note && button('note', 'Add a note…'),
    !isCopy && button('withdraw', 'Withdraw'),
  ].filter((each) => each !== false);
}

function buttonsOf(request: Request, button: Buttons<Verb>, isCopy: boolean): Button[] {
  const { state, plan } = request;
  if (state.stage === 'open') return openButtons(request, button, isCopy);
  if (state.stage === 'waiting') return [button('cancel', 'Cancel')];
  if (!mayBeLive(request)) return [];
  const isWorse = !!plan.rollout?.told.includes('worse');
  const back = hasWayBack(request) ? [button('rollback', 'Roll back', { style: isWorse ? 'danger' : undefined })] : [];
  const calls = hasBadCalls(plan) ? [button('calls', 'Bad calls')] : [];
  const steps = stepButtons(plan, button);
  return isWorse ? [...back, ...calls, ...steps] : [...steps, ...back, ...calls];
}

function foot({ plan, state }: Request, isCopy: boolean): KnownBlock[] {
  const origin = plan.link ? link(plan.link, 'The thread') : 'From a private conversation';
  if (state.stage !== 'open') return isCopy ? [context(markup(origin))] : [];
  const later = plan.isEditedSince
    ? '✏️ The draft has been edited since. Those edits are not in this release.'
    : 'Later edits of the draft are not in this release.';
  const unchecked =
    plan.uncheckedSince && `⚠️ Not checked since ${localTime(plan.uncheckedSince)}. Approve checks again.`;
  const route = isCopy ? origin : routeSentence(plan, 'this request, with its note and its diff,');
  return [
    context(
      plain(later),
      markup(`Expires ${localTime(expiryOf(plan))}`),
      ...[unchecked, route].flatMap((line) => (line ? markup(line) : [])),
    ),
  ];
}

/** What a notification says. */
function summaryOf({ plan, app, state }: Request): string {
  const { asker, deployment } = plan;
  const what = `${appTitle(app)} to “${deployment.name}”`;
  if (state.stage !== 'closed') return `${asker.name} asks to release ${what}`;
  const { by, outcome } = state;
  const [request, name] = [`${asker.name}’s release of ${what}`, by?.name ?? 'An editor'];
  if (outcome.kind === 'released') return `${name} approved ${request}. It is live${shareOf(plan)}.`;
  if (['declined', 'withdrawn', 'replaced'].includes(outcome.kind)) return `${request} was ${outcome.kind} by ${name}.`;
  return `${request} ${mayBeLive({ state }) ? 'may not be live' : 'did not go live'}. Its message says why.`;
}

/** The editors are mentioned in one place only, and never in one that they may not see. */
function mentionsIn({ mentions, route, link: url }: Plan, isCopy: boolean): string[] | undefined {
  const isOnlyPlace = !route || (!!url && route.state === 'offered' && !route.channel);
  return isCopy || isOnlyPlace ? mentions : undefined;
}

/** An ended request needs its diffs only as a record, and one in the approvals channel is that. */
function shownChanges({ plan, state }: Request, isCopy: boolean): string {
  const isOnRecord = state.stage === 'closed' && !isCopy && plan.route?.state === 'sent' && !plan.route.editor;
  if (!isOnRecord) return changesMarkdown(plan);
  const items = plan.changes.items.map((item) => ({ ...item, diff: item.diff && '' }));
  return changesMarkdown({ ...plan, changes: { ...plan.changes, items } });
}

export function renderRequest(request: Request, button: Buttons<Verb>, pager: Pager, isCopy = false): Message[] {
  const { plan } = request;
  const head = [
    section(markup(heading(request))),
    ...(plan.note ? [section(plain(`Note: ${plan.note}`))] : []),
    evidenceBlock(request),
  ];
  const reasons = reasonLines(plan);
  const status = statusText(request);
  const tail = [
    ...(status ? [section(markup(status))] : []),
    ...(reasons.length > 0 ? [section(plain(reasons.join('\n')))] : []),
    ...comparisonBlocks(request),
    ...foot(request, isCopy),
    ...actions(...buttonsOf(request, button, isCopy)),
  ];
  const summary = summaryOf(request);
  const pages = pack(summary, pager.pages(shownChanges(request, isCopy)), tail, head);
  const messages = pages.map((message) => ({ ...message, text: notification(summary) }));
  if (isCopy || !plan.tellsAsker) return mentioning(mentionsIn(plan, isCopy), messages);
  return mentioning([plan.asker.id], messages).map((message, index) => ({ ...message, isNews: index === 0 }));
}
