import { z } from 'zod';
import type { Actor } from '../../access/policy.js';
import { within } from '../../process/wait.js';
import { isDm } from '../../slack/place.js';
import type { App } from '../app.js';
import { addressOf } from './attribution.js';
import type { Ledger } from './ledger.js';
import type { OwnWrite } from './own-writes.js';
import { makersOf, type Row } from './row.js';
import type { Where } from './work.js';

/** A person and their thread, as one reader may see them. With only a name, the thread is private. */
export const personSchema = z.object({
  name: z.string(),
  url: z.string().optional(),
  isHere: z.boolean().optional(),
  isInApprovals: z.boolean().optional(),
});
export type Person = z.output<typeof personSchema>;

const asker = personSchema.extend({
  approver: z.string().optional(),
  /** The approved call may have made the change, but so may another. */
  mayBeApproved: z.boolean().optional(),
});

/** Whom a reader is told that a change is from. */
export const creditSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('turn'), asker }),
  /** `author` is set where the doubt is that the change bears another name. */
  z.object({ kind: z.literal('uncertain'), askers: z.array(asker), author: z.string().optional() }),
  z.object({ kind: z.literal('undo'), by: personSchema }),
  /** Any other confirmed write, under its title. Where it was asked for and approved, `by` is its asker. */
  z.object({
    kind: z.literal('write'),
    title: z.string(),
    by: personSchema,
    approvers: z.array(z.string()).optional(),
  }),
  z.object({ kind: z.literal('freeze'), name: z.string() }),
  /** `isBot`: under the bot's account, though no thread that the ledger knows of made it. */
  z.object({ kind: z.literal('elsewhere'), author: z.string(), isBot: z.boolean(), name: z.string().optional() }),
  z.object({ kind: z.literal('unrecorded'), author: z.string() }),
]);
export type Credit = z.output<typeof creditSchema>;

/** Who reads: everybody in a thread, or one person alone. */
export type Onlooker = { lane: string } | { user: string };

/** A thread's address, if everybody can open it. A channel that cannot be looked up in time counts as private. */
export async function publicUrl(
  { directory, chat, timing }: Pick<App, 'directory' | 'chat' | 'timing'>,
  { channel, root }: Pick<Where, 'channel' | 'root'>,
): Promise<string | undefined> {
  const known = isDm(channel)
    ? undefined
    : await within(
        timing.optionalReadMs,
        directory.channel(channel).catch(() => undefined),
      );
  return known?.public ? chat.permalink(channel, root) : undefined;
}

export function isApprovalsChannel({ policy, name }: App, channel: string): boolean {
  return policy.rules.apps.some((rules) => rules.name === name && rules.approvals === channel);
}

export async function personFor(
  app: App,
  onlooker: Onlooker,
  { id, name }: Actor,
  where: Where,
  pressedIn = where.channel,
): Promise<Person> {
  if ('lane' in onlooker && onlooker.lane === where.lane) return { name, isHere: true };
  const isOwn = 'user' in onlooker && onlooker.user === id;
  const url = isOwn ? app.chat.permalink(where.channel, where.root) : await publicUrl(app, where);
  return !url && isApprovalsChannel(app, pressedIn) ? { name, isInApprovals: true } : { name, url };
}

/** Who confirmed a write, and where. */
export function confirmerFor(app: App, onlooker: Onlooker, { by, where, pressedIn }: OwnWrite): Promise<Person> {
  return personFor(app, onlooker, by, where, pressedIn);
}

/** The bot has called Google under this account. */
export function isOwnAccount({ identities }: Ledger, author: string): boolean {
  return identities.includes(addressOf(author));
}

/** The Slack id of the one person who has signed in with a Google account, or whom arc.yml lists with it. */
export async function userOf({ settings, google }: App, account: string): Promise<string | undefined> {
  const address = addressOf(account);
  const listed = Object.keys(settings.accounts).filter((id) => settings.accounts[id]?.toLowerCase() === address);
  const [user, another] = new Set([...listed, await google.people.byEmail(address)].filter(Boolean));
  return another ? undefined : user;
}

export async function creditFor(app: App, ledger: Ledger, onlooker: Onlooker, row: Row): Promise<Credit> {
  const { source, author } = row;
  if (source.kind === 'freeze') return { kind: 'freeze', name: source.by.name };
  const askers = await Promise.all(
    makersOf(row).map(async (maker) => ({
      ...(await personFor(app, onlooker, maker.asker, maker.where)),
      approver: maker.isApproved ? maker.approver?.name : undefined,
      mayBeApproved: maker.mayBeApproved,
    })),
  );
  const write = 'id' in source ? ledger.writes.find(({ id }) => id === source.id) : undefined;
  if (write?.kind === 'undo') return { kind: 'undo', by: await confirmerFor(app, onlooker, write) };
  if (write) {
    const by = await (write.asker
      ? personFor(app, onlooker, write.asker, write.where)
      : confirmerFor(app, onlooker, write));
    return { kind: 'write', title: write.title, by, approvers: write.approvers?.map(({ name }) => name) };
  }
  if (source.kind === 'uncertain')
    return { kind: 'uncertain', askers, author: source.why === 'author' ? author : undefined };
  if (askers[0]) return { kind: 'turn', asker: askers[0] };
  if (source.kind !== 'elsewhere') return { kind: 'unrecorded', author };
  const isBot = app.principal === 'shared' && isOwnAccount(ledger, author);
  const user = await userOf(app, author);
  const person = user ? await app.directory.person(user).catch(() => undefined) : undefined;
  return { kind: 'elsewhere', author, isBot, name: person?.name };
}
