import type { HomeView, ModalView } from '@slack/types';
import { request, type Dispatcher } from 'undici';
import { isDm } from '../../access/policy.js';
import type { Lease, Store } from '../../store/store.js';
import { oneLine, type Message } from '../../view/blocks.js';
import { LIMITS } from '../../view/limits.js';
import type { Identity } from '../identity.js';
import type { SlackApi } from './api.js';
import { Display, type DisplayHost } from './display.js';
import { readHistory, type PastMessage, type Place } from './history.js';

export interface Audience {
  user: string;
  channel: string;
  /** Only for a thread that already has replies: elsewhere Slack would not show the message. */
  root?: string;
  /** A command's own way back, which works where the bot is not a member. */
  responseUrl?: string;
}

export type SessionStatus = 'processing' | 'suspended' | 'active';

const SET_STATUS = 'agents.sessions.setStatus';
const WAITING_MARK = 'hourglass_flowing_sand';

/** What the rest of the bot asks of Slack, in its own words. */
export class Chat {
  constructor(
    private readonly api: SlackApi,
    readonly identity: Identity,
    private readonly inbox: Store['inbox'],
    private readonly dispatcher: Dispatcher,
    private readonly nativeStreams: boolean,
  ) {}

  display(place: Place, lease: Lease, host: DisplayHost, save: () => Promise<void>): Display {
    const fenced = async <T>(panelId: string, write: () => Promise<T>): Promise<T> => {
      await lease.check();
      try {
        return await write();
      } finally {
        // Slack cannot refuse a write from a replica that has lost the thread, so the new owner is asked to look.
        await lease.check().catch(() => this.#askRepair(lease.lane, panelId));
      }
    };
    const native = this.nativeStreams && isDm(place.channel);
    const { api, identity } = this;
    return new Display(
      { api, botUserId: identity.botUserId, place, signal: lease.signal, native, streams: new Set(), save, fenced },
      host,
    );
  }

  permalink(channel: string, ts: string): string {
    return `${this.identity.url}archives/${channel}/p${ts.replace('.', '')}`;
  }

  history(place: Place, range: { oldest?: string; latest?: string }, signal: AbortSignal): Promise<PastMessage[]> {
    return readHistory(this.api, place, range, { signal });
  }

  /** A message that only one person sees. */
  async whisper(
    { user, channel, root, responseUrl }: Audience,
    { text, blocks }: Message,
    signal: AbortSignal,
  ): Promise<void> {
    if (responseUrl && (await this.#respond(responseUrl, { text, blocks }, signal))) return;
    await this.api.call(
      'chat.postEphemeral',
      { user, channel, thread_ts: root, text, blocks },
      { signal, attempts: 30 },
    );
  }

  async markWaiting(channel: string, ts: string, on: boolean, signal: AbortSignal): Promise<void> {
    await this.api.attempt(
      on ? 'reactions.add' : 'reactions.remove',
      { channel, timestamp: ts, name: WAITING_MARK },
      { signal },
    );
  }

  /** Slack allows three seconds from the click, and one try. */
  async openForm(triggerId: string, view: ModalView, signal: AbortSignal): Promise<boolean> {
    return this.api.attempt('views.open', { trigger_id: triggerId, view }, { signal, attempts: 1 });
  }

  async publishHome(user: string, view: HomeView, signal: AbortSignal): Promise<void> {
    await this.api.attempt('views.publish', { user_id: user, view }, { signal });
  }

  get hasAgentSessions(): boolean {
    return this.api.offers(SET_STATUS);
  }

  get hasStarterPrompts(): boolean {
    return this.api.offers('assistant.threads.setSuggestedPrompts');
  }

  /** Sets aside the calls that start and end a spinner, so that none is started that could not be ended. */
  async reserveStatus({ channel, root }: Place): Promise<boolean> {
    const { budget } = this.api;
    if (!(await budget.reserve(SET_STATUS, `${channel}:${root}:end`, 'live')).granted) return false;
    return (await budget.reserve(SET_STATUS, `${channel}:${root}:start`, 'urgent')).granted;
  }

  async setStatus(
    { channel, root }: Place,
    status: SessionStatus,
    starter: string | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    const hold = `${channel}:${root}:${status === 'processing' ? 'start' : 'end'}`;
    const args = { channel_id: channel, thread_ts: root, status, initiator_user_id: starter };
    await this.api.attempt(SET_STATUS, args, { signal, hold, attempts: 30 });
  }

  async setTitle({ channel, root }: Place, title: string, signal: AbortSignal): Promise<void> {
    const args = { channel_id: channel, thread_ts: root, title: oneLine(title, LIMITS.titleChars) };
    if (this.hasAgentSessions) await this.api.attempt('agents.sessions.rename', args, { signal, priority: 'tidy' });
  }

  async setStarterPrompts(
    channel: string,
    prompts: { title: string; message: string }[],
    signal: AbortSignal,
  ): Promise<void> {
    const args = { channel_id: channel, prompts: prompts.slice(0, LIMITS.starterPrompts) };
    await this.api.attempt('assistant.threads.setSuggestedPrompts', args, { signal });
  }

  async #askRepair(lane: string, panelId: string): Promise<void> {
    const entry = { kind: 'repair', panelId };
    await this.inbox.add(lane, crypto.randomUUID(), entry).catch((error: unknown) => {
      this.api.log.debug({ err: error, lane }, 'could not ask for a repair');
    });
  }

  async #respond(url: string, message: object, signal: AbortSignal): Promise<boolean> {
    try {
      const { statusCode, body } = await request(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ response_type: 'ephemeral', ...message }),
        dispatcher: this.dispatcher,
        headersTimeout: 15_000,
        signal,
      });
      await body.dump();
      return statusCode === 200;
    } catch {
      return false;
    }
  }
}
