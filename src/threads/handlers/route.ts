import type { Message } from '../../view/blocks.js';
import type { Handler } from '../drain.js';
import type { ThreadEntry } from '../entry.js';
import { admit } from '../gate.js';
import type { Thread } from '../thread.js';
import { onForm } from './answers.js';
import { onClick } from './click.js';
import { commandIn, onAsk, onMessage } from './message.js';
import { onResume } from './resume.js';
import { stopThread } from './stop.js';

async function handle(thread: Thread, entry: ThreadEntry): Promise<Message | undefined> {
  switch (entry.kind) {
    case 'message':
      return onMessage(thread, entry);
    case 'ask':
      return onAsk(thread, entry, await admit(thread, entry));
    case 'resume':
      return onResume(thread, entry, await admit(thread, entry));
    case 'click':
      return onClick(thread, entry, await admit(thread, entry));
    case 'form':
      return onForm(thread, entry, await admit(thread, entry));
    case 'stop':
      // Slack shows its Stop only on a spinner, which is ours to end even if we knew of none.
      if (entry.native) thread.record.published.status = 'processing';
      return stopThread(thread, entry, await admit(thread, entry), { ownOnly: !entry.native });
    case 'renamed':
      thread.record.titledBy = 'person';
      return undefined;
    default:
      thread.record.published.doubt = true;
      await thread.persist(() => thread.display.repair(entry.panelId));
      return undefined;
  }
}

export function threadHandler(thread: Thread): Handler<ThreadEntry> {
  return {
    handle: (entry) => handle(thread, entry),
    bypassesOrder: (entry) =>
      entry.kind === 'stop' ||
      (entry.kind === 'click' && entry.verb === 'stop') ||
      (entry.kind === 'message' && commandIn(thread, entry.content) === 'stop'),
  };
}
