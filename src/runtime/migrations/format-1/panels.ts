import { migrateChangePanel } from './changes.js';
import { worded, type Current, type Json, type Panel, type Posting, type Request } from './shapes.js';

const OWN_REASONS = /^(EMPTY_TURN|IN_DOUBT|LOST_CONTACT|CARD_GONE|BUSY|CANNOT_POST|APP_REMOVED|BOT_ERROR|ABANDONED)$/;
const DELIVERY = { preparing: 'unsent', sent: 'doubtful', accepted: 'accepted', concluded: 'accepted' };

export function bodyOf({ by: _by, marked: _marked, ...body }: Request): Json {
  return body.kind === 'text' && body.cardId ? { ...body, kind: 'options' } : body;
}

/** A turn's state was spread over its reply and the thread's current request. A reply with no such request has ended. */
function turnStatus({ phase, stop: stopped, failure: fault }: Panel, stage: Current['stage'] = 'concluded'): Json {
  const delivery = DELIVERY[stage];
  const stop = stopped && {
    cause: { kind: 'person', by: stopped.by },
    dropped: stopped.dropped,
    cancel: stopped.mayFinish ? 'failed' : 'asked',
  };
  const isOwn = OWN_REASONS.test(fault?.status ?? '');
  const failure =
    fault && (isOwn ? { source: 'bot', reason: fault.status, detail: fault.detail } : { source: 'google', fault });
  if (stage === 'concluded') {
    const ending = stop ? { kind: 'stopped', stop } : failure ? { kind: 'failed', failure } : { kind: 'answered' };
    return { state: 'ended', delivery, ending };
  }
  if (stop) return { state: 'stopping', delivery, stop };
  if (failure || phase === 'ended') return { state: 'closing', delivery, failure };
  if (stage !== 'preparing') return { state: stage === 'sent' ? 'sent' : 'running' };
  return { state: phase === 'working' ? 'preparing' : phase };
}

function cardStatus({ state, decision, note }: Panel): Json {
  if (state === 'open') return { state, bounced: note ? decision?.by : undefined };
  return { state: state === 'consumed' ? 'displaced' : state, decision };
}

function forgetStatus({ state, note = '' }: Panel): Json | undefined {
  if (state === 'closed') return worded(note);
  return { kind: state === 'running' && note.includes('once the requests') ? 'waiting' : state };
}

function migratePanel(panel: Panel, current?: Current): Json {
  switch (panel.type) {
    case 'reply':
      return {
        ...panel,
        status: turnStatus(panel, current?.replyId === panel.id ? current.stage : undefined),
        said: panel.turn,
        retry: panel.retry && { body: bodyOf(panel.retry) },
        choice: worded(panel.choice),
      };
    case 'card':
      return { ...panel, status: cardStatus(panel) };
    case 'progress':
      return { ...panel, ending: worded(panel.ending) };
    case 'result':
      return { ...panel, summary: worded(panel.summary) };
    case 'forget':
      return { ...panel, status: forgetStatus(panel) };
    case 'receipt':
    case 'undo':
      return migrateChangePanel(panel);
    default:
      return panel;
  }
}

export function migratePosting(posting: Posting, current?: Current): Json {
  return { ...posting, panel: migratePanel(posting.panel, current) };
}
