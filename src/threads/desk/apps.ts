import type { Visitor } from '../../access/policy.js';
import { faultOf } from '../../google/error.js';
import { lastSegment, parseApp } from '../../google/names.js';
import { say, sayBlocks } from '../../view/answers.js';
import type { Message } from '../../view/blocks.js';
import { changeTitle } from '../../view/changes.js';
import { explainFault } from '../../view/failure.js';
import { appBlocks, listBlocks } from '../../view/overview.js';
import type { AppLabel } from '../../view/panel.js';
import { bindingKey } from '../boards.js';
import { describeChange } from '../changes/describe.js';
import type { Origin } from '../entry.js';
import { permit } from '../gate.js';
import type { Lane } from '../lane.js';

const CHANGES_SHOWN = 15;
const CHANGE_PAGES = 5;

/** The app of a channel's new threads. A binding to an app that has left the settings no longer counts. */
export async function appFor(lane: Lane, channel: string): Promise<string> {
  const { apps, store } = lane.services;
  if (apps.length === 1) return apps[0];
  const bound = await lane.persist(() => store.records.get<string>(bindingKey(channel)));
  return apps.find((app) => app === bound) ?? apps[0];
}

export async function labelledApps({ services: { apps, appNames } }: Lane): Promise<AppLabel[]> {
  await Promise.all(apps.map((app) => appNames.load(app)));
  return apps.map((name) => ({ name, label: appNames.of(name) }));
}

/** By resource name, console URL, id or display name. */
export async function matchingApps(lane: Lane, text: string): Promise<AppLabel[]> {
  const wanted = (parseApp(text) ?? text).toLowerCase().replace(/\s+/g, ' ');
  return (await labelledApps(lane)).filter(({ name, label }) =>
    [name, lastSegment(name), label].some((each) => each.toLowerCase() === wanted),
  );
}

export async function listApps(lane: Lane, { channel }: Origin): Promise<Message> {
  return sayBlocks('Apps', appBlocks(await labelledApps(lane), await appFor(lane, channel), 'new threads here use it'));
}

export async function useApp(lane: Lane, origin: Origin, visitor: Visitor, matches: AppLabel[]): Promise<Message> {
  permit(lane, origin, visitor, 'edit');
  const [app, another] = matches;
  if (another)
    return say(`That fits several apps. Give the full name: ${matches.map(({ name }) => name).join(' or ')}`);
  if (!app) {
    const ids = lane.services.apps.map(lastSegment).join(', ');
    return say(
      `Name one of the bot's apps: ${ids}. Whoever runs the bot can add more in ARC_APPS. To ask a question instead, use /arc ask.`,
    );
  }
  // A binding is a setting, so it has no expiry.
  await lane.persist(() => lane.services.store.records.set(bindingKey(origin.channel), app.name));
  lane.services.audit({ kind: 'rebind', user: visitor.id, channel: origin.channel, app: app.name, outcome: 'bound' });
  return say(`New threads here now use ${app.label}. Existing threads keep their app.`);
}

export async function recentChanges(lane: Lane, { channel }: Origin): Promise<Message> {
  const { studio, changes } = lane.services;
  const app = await appFor(lane, channel);
  try {
    let page = await changes.newest(app);
    const found = page.changelogs.flatMap((entry) => describeChange(entry) ?? []);
    for (let pages = 1; found.length < CHANGES_SHOWN && page.nextPageToken && pages < CHANGE_PAGES; pages++) {
      page = await studio.changelogs(app, page.nextPageToken, lane.signal);
      found.push(...page.changelogs.flatMap((entry) => describeChange(entry) ?? []));
    }
    const rows = found
      .slice(0, CHANGES_SHOWN)
      .map((change) => ({ title: changeTitle(change), detail: change.author, at: Date.parse(change.at) }));
    return sayBlocks(
      'Recent changes',
      listBlocks('Recent changes, newest first', rows, 'The changelog shows no recent changes.'),
    );
  } catch (error) {
    lane.signal.throwIfAborted();
    lane.log.warn({ err: error }, 'the changelog could not be read');
    return say(`The changelog could not be read. ${explainFault(faultOf(error), app)}`);
  }
}
