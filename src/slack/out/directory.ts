import type { ConversationsInfoResponse, UsergroupsUsersListResponse, UsersInfoResponse } from '@slack/web-api';
import type { Channel, Directory, Person } from '../../access/policy.js';
import type { Identity } from '../identity.js';
import type { SlackApi } from './api.js';
import type { Method } from './budget.js';
import { refusalOf } from './error.js';

/** People, channels and groups as Slack knows them, cached briefly. A failure is never cached. */
export class SlackDirectory implements Directory {
  #cache = new Map<string, Promise<unknown>>();

  constructor(
    private readonly api: SlackApi,
    private readonly identity: Identity,
    private readonly signal: AbortSignal,
  ) {}

  async person(id: string): Promise<Person> {
    const { user } = await this.#lookUp<UsersInfoResponse>('users.info', { user: id }, [
      'user_not_found',
      'user_not_visible',
    ]);
    const name = user?.profile?.display_name || user?.real_name || user?.profile?.real_name || user?.name || id;
    const { team, enterprise } = this.identity;
    const isOurs = user?.team_id === team || (!!enterprise && user?.enterprise_user?.enterprise_id === enterprise);
    if (!user || user.is_stranger || user.deleted || !isOurs) return { id, name, standing: 'outsider' };
    if (user.is_bot) return { id, name, standing: 'bot' };
    return { id, name, standing: user.is_restricted || user.is_ultra_restricted ? 'guest' : 'member' };
  }

  async channel(id: string): Promise<Channel> {
    const { channel } = await this.#lookUp<ConversationsInfoResponse>('conversations.info', { channel: id }, [
      'channel_not_found',
    ]);
    return {
      shared: !!(channel?.is_ext_shared || channel?.is_pending_ext_shared),
      public: !!channel && !channel.is_private && !channel.is_im && !channel.is_mpim,
      botIsIn: !!(channel?.is_member || channel?.is_im),
    };
  }

  async groupMembers(id: string): Promise<string[]> {
    return (
      (await this.#lookUp<UsergroupsUsersListResponse>('usergroups.users.list', { usergroup: id }, ['no_such_subteam']))
        .users ?? []
    );
  }

  /** For when the answer is about to change, as after telling somebody to invite the bot. */
  forgetChannel(id: string): void {
    this.#cache.delete(`conversations.info ${id}`);
  }

  /** `absent` are the refusals that are themselves an answer. */
  #lookUp<T>(method: Method, args: Record<string, string>, absent: string[]): Promise<Partial<T>> {
    const key = `${method} ${Object.values(args).join()}`;
    let answer = this.#cache.get(key);
    if (!answer) {
      answer = this.api.call(method, args, { signal: this.signal, attempts: 1 }).catch((error: unknown) => {
        if (absent.includes(refusalOf(error) ?? '')) return {};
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
