import type { Principal } from '../google/accounts.js';
import type { LaneContext } from '../runtime/context.js';
import { defineSpec } from '../runtime/spec.js';
import { appTitle } from '../ui/app-label.js';
import type { Row } from '../ui/lists.js';
import type { ThreadCard } from './boards.js';

const SPEC = defineSpec({ name: 'thread-row', uses: ['chat'] });

/** A thread in a list. */
export function threadRow(lane: LaneContext, { title, channel, root, app, at }: ThreadCard, principal: Principal): Row {
  const url = lane.part(SPEC).services.chat.permalink(channel, root);
  return { title, url, channel, detail: appTitle(lane.labelOf(app, principal)), at };
}
