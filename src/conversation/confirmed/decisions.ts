import { writeName } from '../../access/audit.js';
import type { Actor } from '../../access/policy.js';
import type { Answer, Cause } from '../../runtime/action.js';
import { panelMaker, type PanelKind } from '../../runtime/panels.js';
import type { Message } from '../../slack/message.js';
import { appOwnerOf } from '../../studio/app.js';
import { noteHeard } from '../../studio/freeze.js';
import type { WriteNews } from '../../studio/news.js';
import { ownerEntry, type OwnerEntry } from '../../studio/owner/entries.js';
import { commonOutcome, mayRetry, writeStateSchema } from '../../studio/write-state.js';
import { say } from '../../ui/answers.js';
import type { Buttons } from '../../ui/buttons.js';
import type { Ongoing } from '../hooks.js';
import type { Thread } from '../thread.js';
import { whereIs } from '../where.js';
import { confirming } from './preview.js';
import { renderWrite, writeMarkdown } from './view.js';
import { unfinished, WRITES, type ConfirmedWrite, type WritePanel } from './write.js';

// A thread shows a write and takes people's decisions. The app's owner carries it out, and tells the thread how it went.

function tellOwner(thread: Thread, entry: OwnerEntry): void {
  thread.post(ownerEntry, appOwnerOf(thread, thread.link.app), entry);
}

type Named = Pick<ConfirmedWrite, 'name' | 'title' | 'words' | 'retries'>;

function decided({ title }: Named): Message {
  return say(`This ${title} is already decided; its message says how.`);
}

export function confirm(thread: Thread, write: Named, panel: WritePanel, cause: Cause): Answer {
  const { id, plan, state } = panel;
  if (state.stage !== 'open' && !mayRetry(state, write.retries)) return decided(write);
  thread.part(WRITES).update(panel, { state: { stage: 'waiting', by: cause.by } });
  const order = { id, write: writeName.parse(write.name), plan, cause, where: whereIs(thread) };
  return tellOwner(thread, { kind: 'write', ...order, step: { stage: 'waiting' } });
}

function sentSentence({ words }: Named): string {
  return `The ${words.noun} has already been sent, and cannot be called off.`;
}

export function cancel(thread: Thread, write: Named, panel: WritePanel, { name: by }: Actor): Answer {
  switch (panel.state.stage) {
    case 'open':
      return thread.part(WRITES).update(panel, { state: { stage: 'closed', outcome: { kind: 'cancelled', by } } });
    case 'waiting':
      // Only the owner knows whether it has left.
      return tellOwner(thread, { kind: 'cancel', id: panel.id, by, how: 'cancelled' });
    case 'sent':
      return say(sentSentence(write));
    case 'closed':
      return decided(write);
  }
}

/** It is kept even without a button, because an export lists it. */
export function writePanelKind(write: ConfirmedWrite): PanelKind<Thread, WritePanel> {
  if (write.panel) return write.panel as PanelKind<Thread, WritePanel>;
  return panelMaker<Thread>()({
    render: (panel: WritePanel, button: Buttons<'confirm' | 'cancel'>, pager) =>
      renderWrite(write, panel, button, pager),
    markdown: (panel) => writeMarkdown(write, panel),
    isOpen: ({ state, owesFollowUp }) => state.stage !== 'closed' || !!owesFollowUp,
    keepsButton: () => true,
    buttons: {
      confirm: (thread, panel, { visitor }) => ({
        ...confirming(thread, write.may, visitor, write.terms?.(panel.plan, visitor.app)),
        run: () => confirm(thread, write, panel, visitor.cause),
      }),
      cancel: (thread, panel, { visitor }) => ({
        may: write.may,
        anyApp: true,
        run: () => cancel(thread, write, panel, visitor),
      }),
    },
  });
}

/** Stop ends a write that has not left, and says so of one that has. */
export function ongoingWrites(thread: Thread, write: ConfirmedWrite): Ongoing[] {
  return unfinished(thread, write).flatMap(({ id, state }): Ongoing[] => {
    if (state.stage !== 'waiting' && state.stage !== 'sent') return [];
    const status = `The ${write.words.noun} that ${state.by.name} confirmed is under way.`;
    if (state.stage === 'sent')
      return [{ status, outlastsStop: { owners: [state.by.id], sentence: sentSentence(write), isRunning: true } }];
    const stop = ({ name: by }: Actor): void => tellOwner(thread, { kind: 'cancel', id, by, how: 'stopped' });
    return [{ status, work: [{ panelId: id, owner: state.by, stop }] }];
  });
}

export async function showWriteState(thread: Thread, write: ConfirmedWrite, news: WriteNews): Promise<void> {
  const { find, update } = thread.part(WRITES);
  const panel = await find(write.name, news.id);
  if (!panel) return;
  const isFirstResult = panel.state.stage !== 'closed' || panel.owesFollowUp;
  const by = 'by' in panel.state ? panel.state.by : undefined;
  const state = writeStateSchema(write.outcome).parse({ by, ...news.state });
  update(panel, { state, owesFollowUp: state.stage === 'closed' && isFirstResult });
  if (state.stage !== 'closed' || !isFirstResult) return;
  const common = commonOutcome.safeParse(state.outcome).data;
  const failure = common?.kind === 'failed' ? common.failure : undefined;
  await Promise.all([
    write.ended?.(thread, panel, news.principal),
    failure?.source === 'bot' && failure.freeze && noteHeard(thread, failure.freeze),
    state.outcome.kind === write.success &&
      panel.from &&
      state.by &&
      thread.use(panel.from, { by: state.by, resultId: panel.id }),
  ]);
  update(panel, { owesFollowUp: undefined });
}
