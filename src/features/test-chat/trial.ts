import { showForm } from '../../conversation/form.js';
import type { Stoppable } from '../../conversation/hooks.js';
import type { Thread } from '../../conversation/thread.js';
import { deploymentTitle, servedBy } from '../../google/deployments.js';
import { lastSegment } from '../../google/names.js';
import { DRAFT, type Deployment } from '../../google/studio.js';
import { answering, authorOf, type Action, type Answer, type Visitor } from '../../runtime/action.js';
import type { Chore } from '../../runtime/context.js';
import type { ButtonRef, Press, Use } from '../../runtime/panels.js';
import type { FormAnswer } from '../../slack/events/intake.js';
import { say, STALE } from '../../ui/answers.js';
import { context, oneLine, plain } from '../../ui/blocks.js';
import { failureOf } from '../../ui/failure.js';
import { modal, wordsInput } from '../../ui/forms.js';
import { ensureFits } from './chat.js';
import { newSessionId, speak, stopperOf } from './speak.js';
import { canAskAgain, isUnderWay, ruleFor, STOPPED_UNSENT, TEST_CHAT, type Attempt, type Trial } from './spec.js';
import { NO_GUARANTEE } from './wording.js';

// "Try it": one sentence goes to the draft and to a deployment, each in a session of its own.

const MOST_OTHERS = 4;

export function isRunning({ draft, live }: Trial): boolean {
  return isUnderWay(draft) || live.kind === 'unchosen' || (live.kind === 'deployment' && isUnderWay(live.attempt));
}

/** The action of a Try it button. The panel that carries the button passes the form's answers to `tryIt`. */
export function askWhatToTry(thread: Thread, { visitor, form, triggerId }: Press): Action {
  const view = modal(form, 'Try it', [
    wordsInput(0, 'What does the caller say?', false),
    context(plain(`The draft answers, and so does a deployment. ${NO_GUARANTEE}`)),
  ]);
  const without = 'Type /arc try and what the caller says, to hear the draft.';
  return { may: ruleFor(visitor.app), run: () => showForm(thread, triggerId, view, { without }) };
}

/** `from` is the button that was pressed. */
function trying(thread: Thread, from: ButtonRef, sentence: string, visitor: Visitor, live: Trial['live']): Action {
  const { cause } = visitor;
  function run(): Answer {
    const { show, panels } = thread.part(TEST_CHAT);
    if (!sentence) return say('Nothing was tried. Write what a caller would say.');
    ensureFits(sentence);
    if (panels('trial').some(isRunning))
      return say(`A sentence is being tried here already, so this one was not: ${sentence}`);
    const app = thread.labelOf(thread.link.app, cause.principal);
    const id = thread.newPanelId();
    // Whoever pressed a copy's button may not be able to see the thread.
    if (cause.channel !== thread.place.channel) thread.copies.follow(id, from.panelId);
    return show({
      type: 'trial',
      id,
      app,
      cause,
      from,
      sentence,
      draft: { state: 'waiting' },
      live,
      others: [],
    });
  }
  return { may: ruleFor(visitor.app), account: 'needed', run };
}

export function tryIt(thread: Thread, from: string, answers: FormAnswer[], visitor: Visitor): Action {
  return trying(thread, { panelId: from, verb: 'try' }, answers[0]?.words?.trim() ?? '', visitor, { kind: 'unchosen' });
}

export function compareWith(thread: Thread, trial: Trial, { visitor, button, index = -1 }: Press): Action {
  const other = trial.others[index];
  if (!other || other.wasTried) return answering(STALE);
  const live = { id: other.id, name: other.name, kind: 'deployment', attempt: { state: 'waiting' } } as const;
  return { ...trying(thread, button, trial.sentence, visitor, live), author: authorOf(trial.cause) };
}

/** Asks only the draft, whose new answer takes the place of the old one. */
export function tryAgain(thread: Thread, trial: Trial, { visitor }: Press): Action {
  function run(): Answer {
    const { panels, update } = thread.part(TEST_CHAT);
    if (panels('trial').some(isRunning)) return say('A sentence is being tried here already. Wait for its answer.');
    if (!canAskAgain(trial)) return STALE;
    return update(trial, { cause: visitor.cause, draft: { state: 'waiting' }, repeats: (trial.repeats ?? 0) + 1 });
  }
  return { may: ruleFor(visitor.app), author: authorOf(trial.cause), account: 'needed', run };
}

export function markCompared(thread: Thread, trial: Trial, { index }: Use): void {
  const others = trial.others.map((other, at) => (at === index ? { ...other, wasTried: true } : other));
  thread.part(TEST_CHAT).update(trial, { others });
}

/** One that serves only the draft would give the same answer twice. */
function servesVersion(deployment: Deployment): boolean {
  return servedBy(deployment).some(({ version }) => version !== DRAFT);
}

async function choose(thread: Thread, trial: Trial): Promise<Pick<Trial, 'live' | 'others'>> {
  const stopped = stopperOf(trial).signal;
  try {
    const all = await thread
      .google(trial.cause.principal)
      .studio.deployments(thread.link.app, AbortSignal.any([thread.signal, stopped]));
    const [first, ...others] = all
      .filter(servesVersion)
      .map((each) => ({ id: lastSegment(each.name), name: oneLine(deploymentTitle(each), 50) }));
    const live = first && ({ ...first, kind: 'deployment', attempt: { state: 'waiting' } } as const);
    return { live: live ?? { kind: 'none' }, others: others.slice(0, MOST_OTHERS) };
  } catch (error) {
    thread.signal.throwIfAborted();
    if (stopped.aborted) return { live: { kind: 'stopped' }, others: [] };
    thread.log.warn({ err: error }, 'the deployments could not be read');
    return { live: { kind: 'unreadable', failure: failureOf(error) }, others: [] };
  }
}

async function settle(
  thread: Thread,
  trial: Trial,
  attempt: Attempt,
  set: (next: Attempt) => void,
  deployment?: string,
): Promise<void> {
  const { cause, sentence: text } = trial;
  if (attempt.state === 'sent') set({ state: 'doubtful' });
  if (attempt.state !== 'waiting') return;
  const id = `${trial.id}:${deployment ?? DRAFT}${trial.repeats ?? ''}`;
  const sending = { id, onSent: () => set({ state: 'sent' }), panel: trial };
  set(await speak(thread, cause, { sessionId: newSessionId(), text, deployment }, sending));
}

async function runTrial(thread: Thread, trial: Trial): Promise<void> {
  const { update, show } = thread.part(TEST_CHAT);
  if (trial.live.kind === 'unchosen') update(trial, await choose(thread, trial));
  const { draft, live } = trial;
  await Promise.all([
    settle(thread, trial, draft, (next) => void (trial.draft = next)),
    live.kind === 'deployment' && settle(thread, trial, live.attempt, (next) => void (live.attempt = next), live.id),
  ]);
  const isSent = live.kind === 'deployment' && live.attempt.state !== 'refused';
  if (isSent && !trial.repeats && trial.from?.verb === 'compare')
    await thread.use(trial.from, { by: trial.cause.by, resultId: trial.id });
  show(trial);
}

/** What has not left is marked in the same write as the Stop, so that a restart does not send it. */
function stopTrial(trial: Trial): void {
  const { draft, live } = trial;
  if (draft.state === 'waiting') trial.draft = STOPPED_UNSENT;
  if (live.kind === 'deployment' && live.attempt.state === 'waiting') live.attempt = STOPPED_UNSENT;
  if (live.kind === 'unchosen') trial.live = { kind: 'stopped' };
  stopperOf(trial).abort();
}

export function awaitedTrials(thread: Thread): Stoppable[] {
  const running = thread.part(TEST_CHAT).panels('trial').filter(isRunning);
  return running.map((trial) => ({ panelId: trial.id, owner: trial.cause.by, stop: () => stopTrial(trial) }));
}

export function trialChores(thread: Thread): Chore[] {
  const running = thread.part(TEST_CHAT).panels('trial').filter(isRunning);
  return running.map((trial) => ({ key: `trial ${trial.id}`, run: () => runTrial(thread, trial) }));
}
