import { noteMove } from '../runtime/channel-moves.js';
import type { Services } from '../runtime/services.js';
import type { Move } from '../slack/channel-ids.js';
import type { Incoming } from '../slack/events/intake.js';
import { ATTENDED } from './boards.js';
import { deskEntry, deskLane, threadEntry, threadLane } from './entries.js';
import { receiveMessage } from './receive-message.js';
import { noteStopEverywhere } from './stop-everywhere.js';

const MOST_THREADS = 10_000;

async function receiveMembership({ store, mail }: Services, id: string, channel: string, isIn: boolean): Promise<void> {
  const threads = await ATTENDED.read(store, channel, MOST_THREADS);
  await Promise.all(threads.map(({ lane }) => mail.send(threadEntry, lane, id, { kind: 'membership', isIn })));
}

/** A thread that wrote before the news came has found itself shut out. */
async function receiveMove(services: Services, move: Move): Promise<void> {
  const { store, channelIds } = services;
  await noteMove(store, move);
  await channelIds.refresh();
  await receiveMembership(services, `moved:${move.to}`, channelIds.first(move.from), true);
}

/** Stores the events that the conversation itself handles. */
export async function receive(services: Services, event: Incoming): Promise<unknown> {
  const { mail } = services;
  switch (event.kind) {
    case 'message':
      return receiveMessage(services, event.message, event.shared);
    case 'command': {
      const isNew = await mail.sendOnce(deskEntry, deskLane(mail, event.channel, event.id), event.id, event);
      return isNew && noteStopEverywhere(services, event.user, event.text);
    }
    case 'renamed':
      return mail.send(threadEntry, threadLane(mail, event.channel, event.root), event.id, { kind: 'renamed' });
    case 'stopped': {
      const { id, user, channel, root } = event;
      return mail.send(threadEntry, threadLane(mail, channel, root), id, { kind: 'stop', native: true, user, channel });
    }
    case 'membership':
      return receiveMembership(services, event.id, event.channel, event.isIn);
    case 'newChannelId':
      return receiveMove(services, event);
    // These are for panels and for features.
    case 'click':
    case 'form':
    case 'shortcut':
    case 'tab':
    case 'deactivated':
      return undefined;
  }
}
