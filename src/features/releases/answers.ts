import type { KnownBlock } from '@slack/types';
import { ANYBODY, bars, suffice } from '../../access/two-editors.js';
import { cancel, confirm } from '../../conversation/confirmed/decisions.js';
import { confirming } from '../../conversation/confirmed/preview.js';
import { outcomeText } from '../../conversation/confirmed/view.js';
import { threadPanel } from '../../conversation/feature.js';
import { showForm } from '../../conversation/form.js';
import { askForApproval, onlyAsker } from '../../conversation/sharing/ask.js';
import { MOST_NAMED } from '../../conversation/sharing/shared.js';
import type { Thread } from '../../conversation/thread.js';
import { Refused, type Action, type Answer, type Visitor } from '../../runtime/action.js';
import type { Press } from '../../runtime/panels.js';
import { MARKDOWN, MRKDWN } from '../../studio/wording.js';
import { say, sayBlocks } from '../../ui/answers.js';
import { literal, markup, section } from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import { modal, wordsInput } from '../../ui/forms.js';
import type { Pager } from '../../ui/markdown/pager.js';
import { end } from './ending.js';
import { evaluating } from './evaluate.js';
import { isGraver } from './evidence-spec.js';
import { DOUBTS, evidenceBlock } from './evidence-view.js';
import { neededSentence } from './needed.js';
import { noteDecision } from './record.js';
import { EVERYBODY, FIRST_PERCENT, WIDER_PERCENT } from './rollout-spec.js';
import { goingBack, showingCalls, subjectOf } from './rollout/news.js';
import { stepping } from './rollout/step.js';
import { asShared } from './sharing.js';
import {
  barredIn,
  doubtIn,
  expiryOf,
  isWatched,
  maySplit,
  MOST_NOTE_CHARS,
  NAMED,
  RELEASES,
  show,
  type Request,
} from './spec.js';
import { changesMarkdown, renderRequest, WORDING, type Verb } from './view.js';

// What people's presses do to a request.

const COMPARED_ANEW = say(
  'The deployment has moved since you saw this request, so it is compared anew. Look at it again.',
);

function refuse(text: string): never {
  throw new Refused(sayBlocks('Nothing was done.', [section(markup(text))]));
}

function ensureOpen(thread: Thread, request: Request): void {
  if (request.state.stage === 'open' && expiryOf(request.plan) <= Date.now()) end(thread, request, { kind: 'expired' });
  const { state } = request;
  if (state.stage === 'open') return;
  refuse(
    state.stage === 'closed'
      ? `This request is already decided. ${outcomeText(MRKDWN, WORDING, request)}`
      : `${MRKDWN.text(state.by.name)} has already approved this, and it is being released.`,
  );
}

/** Refuses a press that could never count. That of an asker or an author counts only beside another such editor's. */
function ensureCounts(
  thread: Thread,
  request: Request,
  { id, app }: Visitor,
  { round, percent }: { round?: number; percent?: number } = {},
): void {
  const { plan } = request;
  ensureOpen(thread, request);
  if (plan.stale || round !== plan.round) throw new Refused(COMPARED_ANEW);
  const barred = barredIn(plan, app);
  // Somebody who has approved it for everybody may still think better of that.
  const isNarrower = (each: { percent?: number }): boolean => (percent ?? EVERYBODY) < (each.percent ?? EVERYBODY);
  const isRepeat = plan.approvals.some((each) => each.by.id === id && !isNarrower(each)) && bars(barred, id);
  const { deciders } = plan;
  const mayEdit = (other: string): boolean =>
    other === ANYBODY ||
    !Array.isArray(deciders) ||
    deciders.length === MOST_NAMED ||
    deciders.some((each) => each.id === other);
  const isOwn = barred.includes(id) && !barred.some((other) => other !== id && mayEdit(other));
  if (!isRepeat && !isOwn) return;
  thread.audit({ kind: 'refusal', user: id, outcome: 'not-second-person' });
  const why = isOwn
    ? `You ${id === plan.asker.id ? 'asked for this' : 'have had a hand in this'}, and on a production app a second person must approve.`
    : 'Your approval counts once.';
  refuse(`${why} ${neededSentence(request)}`);
}

function approve(
  thread: Thread,
  request: Request,
  { cause, app }: Visitor,
  terms: { reason?: string; percent?: number },
): Answer {
  const { plan } = request;
  plan.approvals = [...plan.approvals.filter(({ by }) => by.id !== cause.by.id), { by: cause.by, ...terms }];
  plan.setback = undefined;
  noteDecision(thread, request, 'approved', cause.by, terms);
  const pressers = plan.approvals.map(({ by }) => by.id);
  if (suffice(barredIn(plan, app), pressers)) return confirm(thread, NAMED, request, cause);
  // An editor who was picked cannot release it alone, so the asker can pick another.
  const wasPicked = plan.route?.state === 'sent' && plan.route.editor?.id === cause.by.id;
  if (wasPicked) plan.route = { state: 'offered' };
  show(thread, request);
  return sayBlocks('Your approval is noted.', [section(markup(`Nothing is released yet. ${neededSentence(request)}`))]);
}

/** A press that could not leave is refused at once, as in a freeze. */
function asApproval(thread: Thread, request: Request, visitor: Visitor, run: Action['run']): Action {
  const early = request.state.stage === 'open' && confirming(thread, 'decide', visitor, { effect: 'move' });
  return { may: 'decide', ...early, run };
}

function openForm(
  thread: Thread,
  { triggerId, form }: Press,
  title: string,
  label: string,
  lead: KnownBlock[] = [],
  without?: string,
): Promise<Answer> {
  const blocks = [...lead, wordsInput(0, label, false)];
  return showForm(thread, triggerId, modal(form, title, blocks), { without });
}

function approving(thread: Thread, request: Request, press: Press, percent?: number): Action {
  const { visitor, index } = press;
  return asApproval(thread, request, visitor, () => {
    const { plan } = request;
    ensureCounts(thread, request, visitor, { round: index, percent });
    if (percent && !maySplit(plan)) refuse('Callers hear the draft, which cannot keep a share of them.');
    const doubt = doubtIn(plan);
    if (!doubt) return approve(thread, request, visitor, { percent });
    plan.forms[visitor.id] = { round: plan.round, doubt, percent };
    const lead = `Send approves the release${percent ? ` for ${percent}% of callers` : ''}, although ${DOUBTS[doubt]}. Your reason is recorded.`;
    return openForm(
      thread,
      press,
      'Approve the release',
      'Why should it go live all the same?',
      [evidenceBlock(request, lead)],
      'Once the evaluations have passed on this version, an approval needs no form.',
    );
  });
}

function wordsIn(typed: string | undefined, what: string): string {
  const words = typed?.trim() ?? '';
  if (!words) refuse(`The ${what} was empty, so nothing was done.`);
  if (words.length > MOST_NOTE_CHARS)
    refuse(`A ${what} can have ${MOST_NOTE_CHARS} characters at most, so nothing was done.`);
  return words;
}

function takingForm(thread: Thread, request: Request, typed: string | undefined, visitor: Visitor): Action {
  const { plan } = request;
  const opened = plan.forms[visitor.id];
  if (opened === 'note')
    return byAsker(thread, request, visitor, 'can add a note.', () => {
      plan.note = wordsIn(typed, 'note');
      show(thread, request);
    });
  return asApproval(thread, request, visitor, () => {
    ensureCounts(thread, request, visitor, opened);
    if (isGraver(doubtIn(plan), opened?.doubt))
      refuse('Evaluations have failed since you opened the form. Look at the request again.');
    return approve(thread, request, visitor, { reason: wordsIn(typed, 'reason'), percent: opened?.percent });
  });
}

function byAsker(thread: Thread, request: Request, visitor: Visitor, what: string, act: Action['run']): Action {
  const { asker } = request.plan;
  function run(): Answer | Promise<Answer> {
    ensureOpen(thread, request);
    return visitor.id === asker.id ? act() : onlyAsker(thread, asker, visitor, what);
  }
  return { may: { owner: asker.id }, anyApp: true, run };
}

export const requestKind = threadPanel({
  render: (request: Request, button: Buttons<Verb>, pager: Pager) => renderRequest(request, button, pager),
  renderCopy: (request, button, pager) => renderRequest(request, button, pager, true),
  markdown: (request) =>
    [
      `### ${literal(`Release of “${request.plan.version.label}” to “${request.plan.deployment.name}”`)}`,
      changesMarkdown(request.plan),
      outcomeText(MARKDOWN, WORDING, request),
    ].join('\n\n'),
  isOpen: (request) => request.state.stage !== 'closed' || !!request.owesFollowUp || isWatched(request),
  keepsButton: () => true,
  used(thread, request, { verb, by }) {
    if (verb !== 'rollback') return;
    request.plan.rolledBackBy = by.name;
    show(thread, request);
  },
  opensForm: ({ plan }, verb) => verb === 'note' || ((verb === 'approve' || verb === 'start') && !!doubtIn(plan)),
  form: (thread, request, [answer], visitor) => takingForm(thread, request, answer?.words, visitor),
  buttons: {
    approve: (thread, request, press) => approving(thread, request, press),
    start: (thread, request, press) => approving(thread, request, press, FIRST_PERCENT),
    widen: (thread, request, press) => stepping(thread, request, press, WIDER_PERCENT),
    finish: (thread, request, press) => stepping(thread, request, press, EVERYBODY),
    calls: (thread, request, press) => showingCalls(thread, subjectOf(request), press),
    evaluate: (thread, request, { visitor }) => evaluating(thread, request, visitor),
    decline: (thread, request, { visitor: { cause } }) => ({
      may: 'decide',
      anyApp: true,
      run() {
        ensureOpen(thread, request);
        end(thread, request, { kind: 'declined', by: cause.by.name }, cause.by);
      },
    }),
    withdraw: (thread, request, { visitor }) =>
      byAsker(thread, request, visitor, 'can withdraw it. You can decline it.', () =>
        end(thread, request, { kind: 'withdrawn', by: visitor.name }, visitor.cause.by),
      ),
    note: (thread, request, press) =>
      byAsker(thread, request, press.visitor, 'can add a note.', () => {
        request.plan.forms[press.visitor.id] = 'note';
        return openForm(thread, press, 'Add a note', 'A note or a ticket, for the approvers');
      }),
    share: (thread, request, { visitor }) =>
      askForApproval(thread, asShared(thread, request), visitor, (picker) =>
        thread
          .part(RELEASES)
          .privately({ type: 'release-picker', ...picker }, { user: visitor.id, channel: thread.place.channel }),
      ),
    cancel: (thread, request, { visitor }) => ({
      may: { owner: request.plan.asker.id },
      anyApp: true,
      run: () =>
        request.state.stage === 'open' ? say('No approval is on its way.') : cancel(thread, NAMED, request, visitor),
    }),
    rollback: (thread, request, press) => goingBack(thread, subjectOf(request), press),
  },
});
