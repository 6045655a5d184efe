import type { WebClient } from '@slack/web-api';
import { sleep } from '../../process/wait.js';
import { asSlackError, SlackError } from '../../slack/error.js';
import { EMAIL_SCOPE } from '../../slack/manifest.js';
import { named } from '../../ui/normalise.js';
import type { Name } from '../config-values.js';
import type { Config } from '../config.js';
import { check, type Finding } from './finding.js';

const { ok, note, fail } = check('settings.name');

/** A channel, a user group or a person. */
interface Entry {
  id: string;
  /** Tells it from others of the same name. */
  label: string;
  names: (string | undefined)[];
  email?: string;
}

/** What Slack listed, and why the rest is missing. */
interface Directory {
  entries: Entry[];
  gaps: SlackError[];
}

interface Page {
  entries: Entry[];
  cursor?: string;
}

const PAGE_SIZE = 500;
const MOST_WAITS = 5;

/** A large workspace has more pages than Slack gives in a minute, so this waits when it is told to. */
async function listAll(method: string, read: (cursor?: string) => Promise<Page>): Promise<Directory> {
  const entries: Entry[] = [];
  for (let cursor: string | undefined, waits = 0; ;) {
    const page = await read(cursor).catch((error: unknown) => asSlackError(method, error));
    if (page instanceof SlackError) {
      if (page.outcome !== 'limited' || waits++ === MOST_WAITS) return { entries, gaps: [page] };
      await sleep(page.retryAfterMs);
      continue;
    }
    entries.push(...page.entries);
    if (!page.cursor) return { entries, gaps: [] };
    [cursor, waits] = [page.cursor, 0];
  }
}

/** Each type by itself, so that a scope that is missing for one does not hide the other. */
function channels(client: WebClient, types: 'public_channel' | 'private_channel'): Promise<Directory> {
  return listAll('conversations.list', async (cursor) => {
    const page = await client.conversations.list({ types, exclude_archived: true, limit: PAGE_SIZE, cursor });
    const entries = (page.channels ?? []).map(({ id = '', name }) => ({ id, label: `#${name}`, names: [name] }));
    return { entries, cursor: page.response_metadata?.next_cursor };
  });
}

function groups(client: WebClient): Promise<Directory> {
  return listAll('usergroups.list', async () => {
    const { usergroups = [] } = await client.usergroups.list().catch((error: unknown) => {
      // A free plan has no groups.
      if (asSlackError('list', error).code === 'plan_upgrade_required') return { usergroups: [] };
      throw error;
    });
    return {
      entries: usergroups.map(({ id = '', handle, name }) => ({
        id,
        label: `the user group @${handle}`,
        names: [handle, name],
      })),
    };
  });
}

function people(client: WebClient): Promise<Directory> {
  return listAll('users.list', async (cursor) => {
    const page = await client.users.list({ limit: PAGE_SIZE, cursor });
    const entries = (page.members ?? [])
      .filter(({ deleted, is_bot }) => !deleted && !is_bot)
      .map(({ id = '', name, profile, is_restricted }) => ({
        id,
        label: `${profile?.real_name || name}, @${profile?.display_name || name}${is_restricted ? ', a guest' : ''}`,
        names: [name, profile?.display_name, profile?.real_name],
        email: profile?.email,
      }));
    return { entries, cursor: page.response_metadata?.next_cursor };
  });
}

/** Asks for each kind once, and only if a name needs it. */
function directories(client: WebClient): (of: Name['of']) => Promise<Directory> {
  const read = async (of: Name['of']): Promise<Directory> => {
    const parts = await Promise.all(
      of === 'channel'
        ? [channels(client, 'public_channel'), channels(client, 'private_channel')]
        : [groups(client), people(client)],
    );
    return { entries: parts.flatMap(({ entries }) => entries), gaps: parts.flatMap(({ gaps }) => gaps) };
  };
  const known: Partial<Record<Name['of'], Promise<Directory>>> = {};
  return (of) => (known[of] ??= read(of));
}

const isEmail = (typed: string): boolean => /^[^@]+@/.test(typed);

/** All who bear the name in any case, as anybody can give themselves a name that differs from another's only so. */
function matches({ entries }: Directory, typed: string): Entry[] {
  const wanted = typed.replace(/^[#@]/, '').toLowerCase();
  if (isEmail(typed)) return entries.filter(({ email }) => email?.toLowerCase() === wanted.replace(/^<|>$/g, ''));
  return named(entries, wanted, ({ names }) => names.map((name) => name?.toLowerCase()));
}

function whyNone({ of, typed }: Name, { entries }: Directory): string {
  if (of === 'channel')
    return 'Check its spelling, and that it is not archived. If it is private, type /invite @Arc in it and run doctor again.';
  return isEmail(typed) && !entries.some(({ email }) => email)
    ? `Slack shows addresses only to an app with the scope ${EMAIL_SCOPE}. Write the person's @name, or use profile > Copy member ID.`
    : 'Check its spelling, and put commas between names. Or use profile > Copy member ID.';
}

function findId(name: Name, directory: Directory): Finding {
  const { of, typed } = name;
  const found = matches(directory, typed);
  const [[only], [gap]] = [found, directory.gaps];
  if (found.length > 1)
    return note(
      `${typed} fits ${found.length}. Write the id of the one that you mean`,
      found.map(({ id, label }) => `${id} (${label})`).join('\n'),
    );
  if (only) return ok(`${typed} is ${only.id}${only.label === typed ? '' : ` (${only.label})`}`);
  if (gap)
    return note(
      `${typed} cannot be looked up: ${gap.method} answered ${gap.code}`,
      gap.code === 'missing_scope'
        ? "Paste the output of `arc-slack manifest` into the app's App Manifest page, then install the app again."
        : (gap.advice ?? 'Check the network, and run doctor again.'),
      gap.code,
    );
  return note(`The bot sees no ${of} named ${typed}`, whyNone(name, directory));
}

/** The id to write in place of each name. There is no client while the token is missing. */
export async function* findIds(client: WebClient | undefined, names: Name[]): AsyncGenerator<Finding> {
  if (!client) {
    yield note(
      'The ids for these names cannot be looked up yet',
      'Correct SLACK_BOT_TOKEN or SLACK_API_URL as above, and run doctor again.',
    );
    return;
  }
  const directoryOf = directories(client);
  for (const name of new Map(names.map((each) => [`${each.of} ${each.typed}`, each])).values())
    yield findId(name, await directoryOf(name.of));
}

/** A name in capitals, such as GENERAL, passes for an id. Ids nearly always hold a digit, so the others are tried. */
export async function* checkLookalikes(client: WebClient, config: Config): AsyncGenerator<Finding> {
  const { apps, ARC_CHANNELS, ARC_EDITORS, ARC_USERS } = config;
  const lists = {
    channel: [ARC_CHANNELS, ...apps.flatMap((app) => [app.channels, app.home, app.approvals])],
    'person or group': [ARC_EDITORS, ARC_USERS, ...apps.flatMap((app) => [app.editors, app.users, app.listeners])],
  };
  const directoryOf = directories(client);
  for (const of of ['channel', 'person or group'] as const) {
    for (const typed of new Set(lists[of].flat())) {
      if (!typed || !/^[A-Z]{3,}\d?$/.test(typed)) continue;
      const directory = await directoryOf(of);
      const found = directory.entries.some(({ id }) => id === typed) ? [] : matches(directory, typed);
      const ids = found.map(({ id, label }) => `${id} (${label})`).join(' or ');
      if (ids) yield fail(`${typed} is a name, and not an id`, `Write ${ids} in its place.`);
    }
  }
}
