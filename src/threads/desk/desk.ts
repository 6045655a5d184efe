import type { Visitor } from '../../access/policy.js';
import { HOUR_MS } from '../../timing.js';
import { INVITE } from '../../view/answers.js';
import type { Message } from '../../view/blocks.js';
import { newPanelId, type NoticePanel } from '../../view/panel.js';
import type { Handler } from '../drain.js';
import { threadLane, type DeskEntry, type ThreadEntry } from '../entry.js';
import { admit, Refused } from '../gate.js';
import { Lane } from '../lane.js';
import type { LaneRecord } from '../record.js';
import { onCommand } from './command.js';
import { onHome } from './home.js';
import { onQuestion, onShortcut } from './shortcut.js';

export interface DeskRecord extends LaneRecord {
  /** The panel of the message that a new thread hangs from. */
  rootId?: string;
}

/** A command, shortcut or visit while this process works on it. */
export class Desk extends Lane<DeskRecord> {
  protected get lifeMs(): number {
    return this.record.rootId ? HOUR_MS : 0;
  }

  /** A command has no message of its own, so one is posted for its thread. Resolves to that message's `ts`. */
  async postRoot(text: string): Promise<string> {
    const { record, display } = this;
    const earlier = await this.persist(() => display.find(record.rootId ?? ''));
    const fresh: NoticePanel = { type: 'notice', id: newPanelId('root'), text };
    const panel = earlier ?? fresh;
    record.rootId = panel.id;
    display.show(panel);
    const ts = await display.written(panel);
    if (!ts) throw new Refused(INVITE);
    return ts;
  }

  /** The entry's id is this lane, so handing over twice counts once. */
  async handOver(root: string, entry: ThreadEntry): Promise<void> {
    const { store, chat } = this.services;
    await this.persist(() =>
      store.inbox.add(threadLane(chat.identity.team, this.place.channel, root), this.lease.lane, entry),
    );
  }
}

async function handle(desk: Desk, entry: DeskEntry): Promise<Message | undefined> {
  if (entry.kind === 'repair') return desk.display.repair(entry.panelId).then(() => undefined);
  if (entry.kind === 'home') return onHome(desk, entry);
  const visitor: Visitor = await admit(desk, entry);
  if (entry.kind === 'command') return onCommand(desk, entry, visitor);
  return entry.kind === 'shortcut' ? onShortcut(desk, entry, visitor) : onQuestion(desk, entry, visitor);
}

export function deskHandler(desk: Desk): Handler<DeskEntry> {
  return { handle: (entry) => handle(desk, entry), bypassesOrder: () => false };
}
