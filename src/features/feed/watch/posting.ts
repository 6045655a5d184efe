import { isDeepStrictEqual } from 'node:util';
import { bindThread } from '../../../conversation/channel-app.js';
import { personOf } from '../../../google/accounts.js';
import { needsSignIn } from '../../../google/error.js';
import type { Cause } from '../../../runtime/action.js';
import type { Chore } from '../../../runtime/context.js';
import { DELETED } from '../../../slack/writers/posting.js';
import { reach } from '../../../studio/app.js';
import { failureOf } from '../../../ui/failure.js';
import { sendDiffs } from '../diffs.js';
import type { Source } from '../mail.js';
import type { Item } from '../news.js';
import type { ItemPanel } from './panels.js';
import { accountOf, type Watch } from './watch.js';

/** Items that may wait for a sign-in, and messages that may wait for the bot to be let back in. */
const MOST_WAITING = 200;
const MOST_UNPOSTED = 30;

/** A freeze is the bot's own news. All else was read from Google, perhaps under another person's account. */
const isGoogles = ({ news }: Item): boolean => news.kind !== 'freeze';

export function takeItem({ record, log }: Watch, item: Item): void {
  if (!record.setter) return;
  record.waiting = [...record.waiting.filter(({ id }) => id !== item.id), item];
  if (record.waiting.length > MOST_WAITING) log.warn({ item: record.waiting.shift()?.id }, 'a feed dropped an item');
}

/** Has one message for each thing that cannot be read, and closes it once that is over. */
export function showTroubles(watch: Watch): void {
  const { own, record } = watch;
  const { setter, troubles, denied } = record;
  if (!setter) return;
  const now = { changes: troubles.changes ?? denied?.failure, runs: troubles.runs };
  for (const source of ['changes', 'runs'] satisfies Source[]) {
    const open = own.panels('trouble').find((each) => each.source === source && !each.endedAt && !each.isMoot);
    const failure = now[source];
    if (open && !failure && !troubles.changes) own.update(open, { endedAt: Date.now() });
    if (open || !failure) continue;
    const app = watch.labelOf(watch.id, setter.principal);
    own.show({ type: 'trouble', id: watch.newPanelId(), app, account: accountOf(setter), source, failure });
  }
}

/** Resolves to whether the setter's own account may read the app. The bot's one account needs no such check. */
async function mayRead(watch: Watch, { principal }: Cause): Promise<boolean> {
  const { record, services } = watch;
  try {
    if (personOf(principal)) await watch.google(principal, 'background').changes.newest(watch.id);
    record.denied = undefined;
    return true;
  } catch (error) {
    watch.signal.throwIfAborted();
    const retryAt = needsSignIn(error) ? 0 : Date.now() + 2 * services.timing.feedMs;
    record.denied = { failure: failureOf(error), retryAt };
    if (needsSignIn(error)) throw error;
    return false;
  } finally {
    showTroubles(watch);
  }
}

async function show(watch: Watch, setter: Cause, item: Item): Promise<void> {
  const { own, record } = watch;
  const id = `${watch.id}/${item.id}`;
  const earlier = await own.find('item', id);
  const account = isGoogles(item) ? accountOf(setter) : undefined;
  if (earlier) own.update(earlier, { news: item.news });
  else own.show({ ...item, type: 'item', id, account, threaded: [] });
  record.waiting = record.waiting.filter((each) => each !== item);
  record.unthreaded = [...record.unthreaded.filter((each) => each !== id), id];
}

async function deliver(watch: Watch, setter: Cause, items: Item[]): Promise<void> {
  if (!(await watch.isStillAllowed(setter))) return;
  if (items.some(isGoogles) && !(await mayRead(watch, setter))) return;
  for (const item of items) if (watch.record.setter) await show(watch, setter, item);
}

/** What is unposted goes out once any post gets through. */
async function noteShutOut(watch: Watch, setter: Cause, code: string): Promise<void> {
  const { record } = watch;
  const ends = Object.keys(record.postings).length > MOST_UNPOSTED;
  if (record.isWarned && !ends) return;
  record.isWarned = true;
  if (ends) await watch.end(setter.by.id, 'cannot post');
  const lead = `The feed of ${watch.titleFor(setter)} ${ends ? 'has ended' : 'is held up, and keeps its items'}.`;
  watch.spawn('warning', () => watch.tellUnposted(setter, lead, code));
}

/** A mention under an item is about the watched app, whichever the channel's own is. */
async function setUpThread(watch: Watch, setter: Cause, panel: ItemPanel, root: string): Promise<void> {
  const { news, threaded } = panel;
  await bindThread(watch, root, watch.id);
  const lines = news.kind === 'changes' ? news.lines.filter(({ sequence }) => !threaded.includes(sequence)) : [];
  if (lines.length === 0 || root === DELETED) return;
  await sendDiffs(reach(watch, watch.id, setter.principal), root, lines);
  // A burst may have lengthened the item meanwhile, in another copy of its panel.
  const latest = (await watch.own.find('item', panel.id)) ?? panel;
  watch.own.update(latest, { threaded: [...threaded, ...lines.map(({ sequence }) => sequence)] });
}

async function setUpThreads(watch: Watch, setter: Cause): Promise<void> {
  const { record, own } = watch;
  const [id = ''] = record.unthreaded;
  const panel = await own.find('item', id);
  const news = panel?.news;
  const root = panel && (await watch.panels.display.written(panel));
  const { shutOut } = watch.panels.display;
  if (root) await setUpThread(watch, setter, panel, root);
  else if (shutOut) return noteShutOut(watch, setter, shutOut);
  record.isWarned = false;
  const isUpToDate = isDeepStrictEqual((await own.find('item', id))?.news, news);
  if (isUpToDate) record.unthreaded = record.unthreaded.filter((each) => each !== id);
  return undefined;
}

export function postingChores(watch: Watch, setter: Cause): Chore[] {
  const { waiting, denied, unthreaded, isWarned, postings } = watch.record;
  const [read, own] = [waiting.filter(isGoogles), waiting.filter((item) => !isGoogles(item))];
  const isStuck = watch.panels.display.isShutOut && isWarned && Object.keys(postings).length <= MOST_UNPOSTED;
  return [
    ...(read.length > 0 ? [{ key: 'items', dueAt: denied?.retryAt, run: () => deliver(watch, setter, read) }] : []),
    ...(own.length > 0 ? [{ key: 'own-items', run: () => deliver(watch, setter, own) }] : []),
    ...(unthreaded.length > 0 && !isStuck ? [{ key: 'threads', run: () => setUpThreads(watch, setter) }] : []),
  ];
}
