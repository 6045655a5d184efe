import { faultOf, hasStatus } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import { titleOf } from '../../google/session.js';
import { say, sayBlocks } from '../../view/answers.js';
import { context, markup, plain, plural, section, type Message } from '../../view/blocks.js';
import { explainFault } from '../../view/failure.js';
import { isLive } from '../../view/panel.js';
import { activityOf, appLink } from '../../view/reply.js';
import { transcript } from '../../view/transcript.js';
import { sendFile } from '../deliveries.js';
import type { Thread } from '../thread.js';

export function threadStatus(thread: Thread): Message {
  const { record, display, turn } = thread;
  const cards = display.panels('card').filter((card) => card.state === 'open').length;
  const lines = [
    turn &&
      isLive(turn.reply) &&
      `Running for ${turn.seconds} s, asked by ${turn.reply.asker.name}: ${activityOf(turn.reply)}.`,
    turn?.reply.stop && 'Waiting for a stopped turn to end.',
    record.queue.length > 0 && `${plural(record.queue.length, 'request')} waiting.`,
    cards > 0 && `${plural(cards, 'card')} waiting for an answer.`,
    record.watches.length > 0 && `Following ${plural(record.watches.length, 'background run')}.`,
  ].filter(Boolean);
  const text = lines.join('\n') || 'Nothing is running in this thread.';
  return sayBlocks(text, [
    section(plain(text)),
    context(markup(appLink(thread.app)), plain(`Session ${lastSegment(thread.link.session)}`)),
  ]);
}

export async function exportHistory(thread: Thread): Promise<Message | undefined> {
  const { app, session: name } = thread.link;
  try {
    const session = await thread.services.arc.get(name, thread.signal);
    sendFile(
      thread,
      `${lastSegment(name)}.md`,
      transcript(session, titleOf(session) ?? thread.record.title ?? 'Arc session'),
    );
    return undefined;
  } catch (error) {
    thread.signal.throwIfAborted();
    thread.log.warn({ err: error }, 'a session could not be exported');
    return say(
      hasStatus(error, 'NOT_FOUND') ? 'This session has no history to export.' : explainFault(faultOf(error), app),
    );
  }
}
