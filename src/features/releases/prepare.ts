import type { Ongoing } from '../../conversation/hooks.js';
import { showAndRoute } from '../../conversation/sharing/route.js';
import { isPublic } from '../../conversation/sharing/shared.js';
import type { Thread } from '../../conversation/thread.js';
import { whereIs } from '../../conversation/where.js';
import { releaseLabels } from '../../google/own-versions.js';
import { within } from '../../process/wait.js';
import { Refused } from '../../runtime/action.js';
import type { Chore } from '../../runtime/context.js';
import { appOwnerOf, reach } from '../../studio/app.js';
import { claimEntry, type ClaimNews } from '../../studio/deployments/requests.js';
import { fleeting, say } from '../../ui/answers.js';
import { explainError } from '../../ui/failure.js';
import { decidersOf } from './deciders.js';
import { end, unclaim } from './ending.js';
import { noteDecision } from './record.js';
import { review } from './review.js';
import { saveDraft } from './saving.js';
import { obstacleSentence } from './sentences.js';
import { asShared } from './sharing.js';
import { expiryOf, NAMED, RELEASES, requestsIn, type Draft, type Plan, type Request } from './spec.js';

// From a wish to a request: the draft is saved and compared, and the app's owner is asked for the deployment. The
// request is posted only then, because a mention that is edited in notifies nobody.

const PREPARING = fleeting(
  say('Saving the draft as a version, and comparing it with what is live. The request follows.'),
);

function isWanted(thread: Thread, draft: Draft): boolean {
  return thread.part(RELEASES).state.drafts.includes(draft);
}

function remove(thread: Thread, draft: Draft): void {
  const { state } = thread.part(RELEASES);
  state.drafts = state.drafts.filter((each) => each !== draft);
}

/** A version that was saved for it is left to be tidied. */
function drop(thread: Thread, draft: Draft, why?: string): void {
  const { show } = thread.part(RELEASES);
  if (why && isWanted(thread, draft))
    show({
      type: 'release-ping',
      id: thread.newPanelId(),
      user: draft.cause.by.id,
      text: `No release was asked for. ${why}`,
    });
  remove(thread, draft);
  if (draft.version) unclaim(thread, draft.id, draft.version.id, draft.cause.principal);
}

async function prepare(thread: Thread, draft: Draft): Promise<void> {
  const { chat, timing } = thread.part(RELEASES).services;
  const { by: asker, principal } = draft.cause;
  const app = reach(thread, thread.link.app, principal);
  const url = chat.permalink(thread.place.channel, thread.root);
  if (!draft.version) {
    draft.version = await saveDraft(app, releaseLabels(asker.name, url));
    thread.post(claimEntry, appOwnerOf(thread, app.name), { kind: 'hold', id: draft.id, version: draft.version.id });
    await thread.save();
  }
  const { version } = draft;
  const [found, isOpenToAll] = await Promise.all([review(app, draft.deployment, version), isPublic(thread)]);
  if (typeof found === 'string') return drop(thread, draft, obstacleSentence(found, `“${draft.name}”`));
  const deciders = await within(
    timing.optionalReadMs,
    decidersOf(thread, { asker, authors: found.authors, approvals: [] }).catch(() => undefined),
  );
  if (!isWanted(thread, draft)) return drop(thread, draft);
  const plan: Plan = {
    ...found,
    asker,
    askedAt: Date.now(),
    note: draft.note,
    deployment: { id: draft.deployment, name: draft.name },
    version,
    round: 0,
    approvals: [],
    forms: {},
    ...deciders,
    link: isOpenToAll ? url : undefined,
    filed: [],
    principal,
    followAt: Date.now() + timing.pollMs,
  };
  draft.plan = plan;
  const { id, deployment, replaces } = draft;
  const { askedAt } = plan;
  const claim = {
    id,
    deployment,
    version: version.id,
    asker,
    where: whereIs(thread),
    askedAt,
    expiresAt: expiryOf(plan),
  };
  return thread.post(claimEntry, appOwnerOf(thread, app.name), { kind: 'claim', claim, replaces, principal });
}

export function draftChores(thread: Thread): Chore[] {
  const unready = thread.part(RELEASES).state.drafts.filter(({ plan }) => !plan);
  return unready.map((draft) => ({
    key: `release ${draft.id}`,
    run: () =>
      prepare(thread, draft).catch((error: unknown) => {
        thread.signal.throwIfAborted();
        if (error instanceof Refused) return drop(thread, draft, textOf(error));
        thread.log.warn({ err: error }, 'a release could not be prepared');
        return drop(thread, draft, explainError(error, draft.app));
      }),
  }));
}

/** A request that comes at once needs no word before it. */
export function noticeChores(thread: Thread): Chore[] {
  const { state, services } = thread.part(RELEASES);
  return state.drafts
    .filter(({ isUnannounced }) => isUnannounced)
    .map((draft) => ({
      key: `announce ${draft.id}`,
      dueAt: draft.cause.at + services.timing.saveNoticeMs,
      run() {
        draft.isUnannounced = false;
        const { by, at } = draft.cause;
        const audience = { ...thread.place, user: by.id, actedAt: at, isInThread: thread.isUsed };
        thread.spawn('announce', () => thread.whisper(audience, PREPARING));
      },
    }));
}

function textOf({ answer }: Refused): string {
  const [block] = answer.blocks;
  return block?.type === 'section' && 'text' in block && block.text ? block.text.text : answer.text;
}

export function takeAnswer(thread: Thread, { id, rival }: Extract<ClaimNews, { kind: 'claim-answer' }>): void {
  const draft = thread.part(RELEASES).state.drafts.find((each) => each.id === id);
  if (!draft?.plan) return;
  const { plan, cause } = draft;
  if (rival)
    return drop(
      thread,
      draft,
      `${rival.asker.name}’s request for “${plan.deployment.name}” came first, or is being released. /arc status shows it.`,
    );
  remove(thread, draft);
  const app = thread.labelOf(draft.app, cause.principal);
  const request: Request = { type: NAMED.name, id, app, plan, state: { stage: 'open' } };
  thread.kept.add(request);
  noteDecision(thread, request, 'asked', cause.by);
  return showAndRoute(thread, asShared(thread, request), !!plan.link);
}

export function takeReplacement(thread: Thread, { id, by }: Extract<ClaimNews, { kind: 'claim-replaced' }>): void {
  const request = requestsIn(thread).find((each) => each.id === id);
  if (request?.state.stage === 'open') end(thread, request, { kind: 'replaced', by: by.name }, by);
  else if (request) request.plan.replacedBy = by;
}

/** Stop ends one that is not shown yet. */
export function ongoingDrafts(thread: Thread): Ongoing[] {
  return thread.part(RELEASES).state.drafts.map((draft) => ({
    status: `Preparing a release for ${draft.cause.by.name}.`,
    work: [
      {
        panelId: draft.id,
        owner: draft.cause.by,
        stop(by) {
          drop(thread, draft);
          thread.notice(`⏹ Stopped by ${by.name}. No release was asked for.`);
        },
      },
    ],
  }));
}
