import type {
  ConversationsInfoResponse,
  ConversationsMembersResponse,
  UsergroupsListResponse,
  UsergroupsUsersListResponse,
  UsersInfoResponse,
} from '@slack/web-api';
import type { Identity } from './identity.js';
import type { SlackApi } from './api.js';
import type { Method } from './budget.js';
import { refusalOf } from './error.js';

export interface Person {
  id: string;
  name: string;
  standing: 'member' | 'guest' | 'outsider' | 'bot';
  /** Their account is deactivated, or Slack knows of none. They stand as an outsider. */
  hasLeft?: boolean;
}

export interface Channel {
  /** A DM has none, nor has a channel that the bot cannot see. */
  name?: string;
  /** With another organisation. */
  shared: boolean;
  public: boolean;
  botIsIn: boolean;
}

/** People, channels and groups as Slack knows them, cached briefly. A failure is never cached. */
export class SlackDirectory {
  #cache = new Map<string, Promise<unknown>>();

  constructor(
    private readonly api: SlackApi,
    private readonly identity: Identity,
    private readonly signal: AbortSignal,
  ) {}

  async person(id: string): Promise<Person> {
    const { user, error } = await this.#user(id);
    const name = user?.profile?.display_name || user?.real_name || user?.profile?.real_name || user?.name || id;
    const { team, enterprise } = this.identity;
    const isOurs = user?.team_id === team || (!!enterprise && user?.enterprise_user?.enterprise_id === enterprise);
    if (user?.deleted || error === 'user_not_found') return { id, name, standing: 'outsider', hasLeft: true };
    if (!user || user.is_stranger || !isOurs) return { id, name, standing: 'outsider' };
    if (user.is_bot) return { id, name, standing: 'bot' };
    return { id, name, standing: user.is_restricted || user.is_ultra_restricted ? 'guest' : 'member' };
  }

  /** The address is in lower case. It is missing without the scope users:read.email. */
  async profile(id: string): Promise<{ email?: string; isDeactivated: boolean }> {
    const { user } = await this.#user(id);
    return { email: user?.profile?.email?.trim().toLowerCase() || undefined, isDeactivated: !!user?.deleted };
  }

  /** A name that Intl knows: the person's own zone, or else UTC. */
  async timeZone(id: string): Promise<string> {
    const timeZone = (await this.#user(id)).user?.tz || 'UTC';
    try {
      // It throws for a zone that it does not know.
      Intl.DateTimeFormat('en', { timeZone });
      return timeZone;
    } catch {
      return 'UTC';
    }
  }

  async channel(id: string): Promise<Channel> {
    // What was known under an earlier id no longer holds.
    const args = { channel: this.api.ids.current(id) };
    const { channel } = await this.#lookUp<ConversationsInfoResponse>('conversations.info', args, [
      'channel_not_found',
    ]);
    return {
      name: channel?.name,
      shared: !!(channel?.is_ext_shared || channel?.is_pending_ext_shared),
      public: !!channel && !channel.is_private && !channel.is_im && !channel.is_mpim,
      botIsIn: !!(channel?.is_member || channel?.is_im),
    };
  }

  /** Of a larger channel, the first thousand. */
  async channelMembers(id: string): Promise<string[]> {
    const args = { channel: id, limit: '1000' };
    return (
      (await this.#lookUp<ConversationsMembersResponse>('conversations.members', args, ['channel_not_found']))
        .members ?? []
    );
  }

  async groupMembers(id: string): Promise<string[]> {
    return (
      (await this.#lookUp<UsergroupsUsersListResponse>('usergroups.users.list', { usergroup: id }, ['no_such_subteam']))
        .users ?? []
    );
  }

  /** What people type after the `@`. */
  async groupHandle(id: string): Promise<string | undefined> {
    const { usergroups } = await this.#lookUp<UsergroupsListResponse>('usergroups.list', {}, ['plan_upgrade_required']);
    return usergroups?.find((group) => group.id === id)?.handle;
  }

  /** For when the answer is about to change, as after telling somebody to invite the bot. */
  forgetChannel(id: string): void {
    this.#cache.delete(`conversations.info ${this.api.ids.current(id)}`);
  }

  #user(id: string): Promise<Partial<UsersInfoResponse>> {
    return this.#lookUp<UsersInfoResponse>('users.info', { user: id }, ['user_not_found', 'user_not_visible']);
  }

  /** `absent` are the refusals that are themselves an answer, which then holds only that `error`. */
  #lookUp<T>(method: Method, args: Record<string, string>, absent: string[]): Promise<Partial<T>> {
    const key = `${method} ${Object.values(args).join()}`;
    let answer = this.#cache.get(key);
    if (!answer) {
      answer = this.api.call(method, args, { signal: this.signal, attempts: 1 }).catch((error: unknown) => {
        if (absent.includes(refusalOf(error) ?? '')) return { error: refusalOf(error) };
        throw error;
      });
      const forget = (): void => {
        if (this.#cache.get(key) === answer) this.#cache.delete(key);
      };
      this.#cache.set(key, answer);
      answer.then(() => setTimeout(forget, this.api.timing.lookupCacheMs).unref(), forget);
    }
    return answer as Promise<Partial<T>>;
  }
}
