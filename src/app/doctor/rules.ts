import type { WebClient } from '@slack/web-api';
import type { AppRules, Rules } from '../../access/rules.js';
import { lastSegment } from '../../google/names.js';
import { asSlackError, SlackError } from '../../slack/error.js';
import { explainRefusal } from '../../slack/refusals.js';
import { plural } from '../../ui/blocks.js';
import { admitsNobody, rulesOf } from '../config-access.js';
import type { Config } from '../config.js';
import { check, type Finding } from './finding.js';

const UNANSWERED = 'Check the network.';

/** The people that an id stands for, or why Slack will not say. */
function peopleOf(client: WebClient, id: string): Promise<string[] | SlackError> {
  const lookUp = id.startsWith('S')
    ? client.usergroups.users.list({ usergroup: id }).then(({ users = [] }) => users)
    : client.users.info({ user: id }).then(({ user }) => (user?.deleted || user?.is_bot ? [] : [id]));
  return lookUp.catch((error: unknown) => asSlackError('look-up', error));
}

function whoMayAsk({ users, askingEdits }: Rules, app: AppRules): string {
  const lists = [users, app.users].filter((list) => list !== undefined);
  if (app.editors.includes('*')) return 'every full member';
  if (askingEdits || lists.length === 0 || lists.some((list) => list.length === 0)) return 'only its editors';
  if (lists.every((list) => list.includes('*'))) return 'every full member';
  return `its editors and ${app.users && !app.users.includes('*') ? 'its users' : 'ARC_USERS'}`;
}

/** The start sees only ids. Here groups are their members, and those who have left are nobody. */
function* checkAskers(rules: Rules, app: AppRules, people: Map<string, string[]>): Generator<Finding> {
  const { ok, fail } = check('access.askers');
  const known = (list: string[]): string[] => list.flatMap((id) => people.get(id) ?? id);
  const name = app.shortName ?? app.name;
  const ofBot = rules.users && known(rules.users);
  const [editors, users] = [known(app.editors), app.users && known(app.users)];
  yield admitsNobody({ ...rules, users: ofBot }, { ...app, editors, users })
    ? fail(
        `Nobody may ask on ${name}: its lists let in no active person`,
        app.shortName ? 'Give it editors in arc.yml.' : 'Correct ARC_EDITORS.',
      )
    : ok(
        `Who may ask on ${name}: ${whoMayAsk(rules, app)}`,
        `${whoMayAsk(rules, app)} may ask on ${app.shortName ?? lastSegment(app.name)}`,
      );
  if (!ofBot || ofBot.includes('*')) return;
  const shutOut = new Set(users?.filter((id) => id !== '*' && !ofBot.includes(id) && !editors.includes(id)));
  if (shutOut.size > 0) {
    yield check('access.shut-out').note(
      `${name} lists users who may not ask, because ARC_USERS leaves them out: ${[...shutOut].join(', ')}`,
      'Add them to ARC_USERS.',
    );
  }
}

function* checkEditors(app: AppRules, people: Map<string, string[]>): Generator<Finding> {
  if (app.editors.includes('*')) return;
  const { size } = new Set(app.editors.flatMap((id) => people.get(id) ?? []));
  const name = app.shortName ?? app.name;
  const fix = app.shortName ? 'Give it editors in arc.yml.' : 'Set ARC_EDITORS.';
  if (size === 0) yield check('access.no-editor').note(`Nobody can approve or undo a change to ${name}`, fix);
  if (size === 1 && app.production) {
    yield check('access.one-editor').note(
      `${name} is a production app with one editor, so nobody can approve what that editor asks for`,
      'Add a second to its editors in arc.yml.',
    );
  }
}

function checkListeners({ shortName }: AppRules, listeners: string[], people: Map<string, string[]>): Finding {
  const { ok, note } = check('access.listeners');
  if (listeners.includes('*'))
    return note(`Every full member may read what callers said to ${shortName}`, 'Name its listeners in arc.yml.');
  const { size } = new Set(listeners.flatMap((id) => people.get(id) ?? []));
  return size === 0
    ? note(`The listeners of ${shortName} hold no active person`, 'Correct listeners in arc.yml.')
    : ok(
        `Who may read the calls of ${shortName}: its editors and ${plural(size, 'listener')}`,
        `${plural(size, 'listener')} on ${shortName}`,
      );
}

/** The channels that an app names in arc.yml, by their key: what one is called, and what sharing it would mean. */
const CHANNEL_KEYS = {
  approvals: {
    noun: 'approvals channel',
    ifShared: 'which will read every request for approval',
    sharedFix: 'Stop sharing it.',
  },
  home: {
    noun: 'home channel',
    ifShared: 'so the bot answers there only if ARC_CHANNELS names it',
    sharedFix: 'Add it there.',
  },
};

async function checkChannel(
  client: WebClient,
  key: keyof typeof CHANNEL_KEYS,
  id: string,
  { shortName }: AppRules,
  { ARC_CHANNELS }: Config,
): Promise<Finding> {
  const { ok, note, fail } = check('access.channel', key);
  const { noun, ifShared, sharedFix } = CHANNEL_KEYS[key];
  const titled = (name: string): string => `The ${noun} of ${shortName}, ${name},`;
  const orElse = `Or correct ${key} in arc.yml.`;
  try {
    const { channel } = await client.conversations.info({ channel: id });
    const title = titled(channel?.name ? `#${channel.name}` : id);
    if (channel?.is_archived)
      return fail(`${title} is archived`, `${explainRefusal('is_archived')} ${orElse}`, 'is_archived');
    if (!channel?.is_member)
      return fail(
        `${title} does not have the bot in it`,
        `${explainRefusal('not_in_channel')} ${orElse}`,
        'not_in_channel',
      );
    const isMeant = key === 'home' && ARC_CHANNELS.includes(id);
    if ((channel.is_ext_shared || channel.is_pending_ext_shared) && !isMeant)
      return note(`${title} is shared with another organisation, ${ifShared}`, `${sharedFix} ${orElse}`);
    return ok(`${title} has the bot in it`, `${noun}s`);
  } catch (error) {
    const { code, advice } = asSlackError('look-up', error);
    return fail(`${titled(id)} cannot be looked up (${code})`, advice ? `${advice} ${orElse}` : UNANSWERED, code);
  }
}

/** Checks the people and channels that the settings name, and that each app has somebody to ask and to decide. */
export async function* checkRules(client: WebClient, config: Config): AsyncGenerator<Finding> {
  const { apps, ARC_EDITORS, ARC_USERS = [], ARC_CHANNELS } = config;
  const rules = rulesOf(config, apps);
  const ofBot = [...ARC_EDITORS, ...ARC_USERS];
  const ofApps = apps.flatMap(({ editors, users = [], listeners = [] }) => [...editors, ...users, ...listeners]);
  const named = new Set([...ofBot, ...ofApps]);
  named.delete('*');
  const people = new Map<string, string[]>();
  for (const id of named) {
    const found = await peopleOf(client, id);
    const where = ofBot.includes(id) ? 'ARC_EDITORS or ARC_USERS' : 'arc.yml';
    if (found instanceof SlackError)
      yield check('access.person').fail(
        `${id} cannot be looked up (${found.code})`,
        `${found.advice ?? UNANSWERED} It is named in ${where}.`,
        found.code,
      );
    else people.set(id, found);
  }
  for (const app of apps) {
    yield* checkAskers(rules, app, people);
    yield* checkEditors(app, people);
    if (app.listeners?.length) yield checkListeners(app, app.listeners, people);
    if (app.approvals) yield await checkChannel(client, 'approvals', app.approvals, app, config);
    for (const id of app.home ?? []) yield await checkChannel(client, 'home', id, app, config);
    const closed = app.channels?.filter((id) => id !== '*' && !ARC_CHANNELS.some((open) => [id, '*'].includes(open)));
    if (closed?.length)
      yield check('access.closed-channel').note(
        `${app.shortName} lists ${closed.join(', ')}, where the bot does not answer`,
        'See ARC_CHANNELS.',
      );
  }
}
