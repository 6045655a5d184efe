import type { Actor } from '../../access/policy.js';
import { ANYBODY } from '../../access/two-editors.js';
import { MOST_PINGED } from '../../ui/answers.js';
import type { Thread } from '../thread.js';
import { MOST_NAMED, SHARING, type Deciders } from './shared.js';

// Who can decide something, as Slack has it now. A list may hold people who have left, and a group guests.

/** Each is a call to Slack. */
const MOST_LOOKED_UP = 5 * MOST_NAMED;

const isGroup = (id: string): boolean => id.startsWith('S');

/** The first `most` of them who are editors. */
async function editorsAmong(thread: Thread, ids: string[], most: number): Promise<Actor[]> {
  const { policy } = thread.part(SHARING).services;
  const unread = [...new Set(ids)].slice(0, MOST_LOOKED_UP);
  const found: Actor[] = [];
  while (unread.length > 0 && found.length < most) {
    const people = await Promise.all(unread.splice(0, most).map((id) => policy.admit(id, thread.link.app)));
    for (const each of people)
      if (typeof each === 'object' && each.isEditor) found.push({ id: each.id, name: each.name });
  }
  return found.slice(0, most);
}

export async function editorsBut(thread: Thread, barred: string[]): Promise<Deciders> {
  const { policy, directory } = thread.part(SHARING).services;
  const { editors } = policy.app(thread.link.app);
  if (barred.includes(ANYBODY)) return [];
  if (editors.includes('*')) return 'everybody';
  const lists = await Promise.all(editors.map(async (id) => (isGroup(id) ? directory.groupMembers(id) : [id])));
  const ids = lists.flat().filter((id) => !barred.includes(id));
  return editorsAmong(thread, ids, MOST_NAMED);
}

/** Whether a mention of a group with these members reaches an editor, and nobody who is to be spared. */
async function reachesOnlyDeciders(thread: Thread, members: string[], spared: string[]): Promise<boolean> {
  const { directory } = thread.part(SHARING).services;
  if (members.some((id) => spared.includes(id))) return false;
  const people = await Promise.all(members.slice(0, MOST_NAMED).map((id) => directory.person(id)));
  const present = people.filter(({ hasLeft }) => !hasLeft);
  return present.length > 0 && present.every(({ standing }) => standing === 'member');
}

/**
 * The ids to mention so that the editors hear, but not those `spared`. A group stands for its members, unless it holds one
 * of those. `*` names nobody: a whole channel is never called.
 */
export async function mentionsBut(thread: Thread, spared: string[]): Promise<string[]> {
  const { policy, directory } = thread.part(SHARING).services;
  const { editors } = policy.app(thread.link.app);
  if (spared.includes(ANYBODY)) return [];
  const groups = await Promise.all(
    [...new Set(editors.filter(isGroup))].map(async (id) => {
      const members = await directory.groupMembers(id);
      return { id, members, isWhole: await reachesOnlyDeciders(thread, members, spared) };
    }),
  );
  const whole = groups.filter(({ isWhole }) => isWhole);
  const covered = new Set([...spared, '*', ...whole.flatMap(({ members }) => members)]);
  const listed = [...editors.filter((id) => !isGroup(id)), ...groups.flatMap(({ members }) => members)];
  const people = await editorsAmong(
    thread,
    listed.filter((id) => !covered.has(id)),
    MOST_PINGED,
  );
  return [...whole, ...people].map(({ id }) => id).slice(0, MOST_PINGED);
}
