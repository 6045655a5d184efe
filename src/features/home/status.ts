import type { KnownBlock } from '@slack/types';
import { RUNNING } from '../../conversation/boards.js';
import { channelApp } from '../../conversation/channel-app.js';
import { appsMeant, watchedIn } from '../../conversation/command-app.js';
import { threadRow } from '../../conversation/thread-row.js';
import type { Thread } from '../../conversation/thread.js';
import { lastSegment } from '../../google/names.js';
import { PACKAGE } from '../../process/version.js';
import type { Visitor } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import type { Message } from '../../slack/message.js';
import { appRemoved, sayBlocks } from '../../ui/answers.js';
import { appLink } from '../../ui/app-label.js';
import { context, markup, plain, section } from '../../ui/blocks.js';
import { listBlocks, ROWS } from '../../ui/lists.js';
import { liveBlocks } from '../deployments/index.js';
import { freezeBlocks } from '../freeze/index.js';
import { HOME } from './spec.js';

export async function runningBlocks(lane: LaneContext, { id, cause }: Visitor): Promise<KnownBlock[]> {
  const running = await RUNNING.read(lane.part(HOME).services.store, id, ROWS * 2);
  const rows = running.map((card) => {
    const row = threadRow(lane, card, cause.principal);
    return card.isHeld ? { ...row, detail: `your message is not sent yet · ${row.detail}` } : row;
  });
  return listBlocks('Your running turns', rows, 'Nothing is running.');
}

export async function personStatus(lane: LaneContext, visitor: Visitor): Promise<Message> {
  const app = await channelApp(lane);
  const about = lane.part(HOME).services.settings.apps.includes(app)
    ? [context(markup(`New threads here use ${appLink(lane.labelOf(app, visitor.cause.principal))}`))]
    : appRemoved(app, 'channel').blocks;
  const watched = await watchedIn(lane);
  const links = watched.map((each) => appLink(lane.labelOf(each, visitor.cause.principal)));
  const apps = await appsMeant(lane);
  const states = await Promise.all([freezeBlocks(lane, [...apps, app], visitor), liveBlocks(lane, apps, visitor)]);
  return sayBlocks('Your running turns', [
    ...states.flat(),
    ...(await runningBlocks(lane, visitor)),
    ...about,
    ...(links.length > 0 ? [context(markup(`This channel follows ${links.join(', ')}`))] : []),
    context(plain(`arc-slack ${PACKAGE.version}`)),
  ]);
}

export async function threadStatus(thread: Thread, visitor: Visitor): Promise<Message> {
  const { cause } = visitor;
  const { app, session } = thread.link;
  const frozen = await freezeBlocks(thread, [app], visitor);
  const text = thread.statusLines().join('\n') || 'Nothing is running in this thread.';
  return sayBlocks(text, [
    ...frozen,
    section(plain(text)),
    context(markup(appLink(thread.labelOf(app, cause.principal))), plain(`Session ${lastSegment(session)}`)),
  ]);
}
