import { Agent } from 'node:http';
import { signedPost, type Attempt } from './signed-post.js';
import { Sockets } from './sockets.js';
import type { Ack, Json } from './types.js';
import { FAMILY } from './wire.js';
import { APP, BOT_USER, TEAM, type Workspace } from './workspace.js';

type Kind = 'events_api' | 'interactive' | 'slash_commands';

interface Retry {
  attempt: number;
  reason: string;
}

/** Carries events and interactions to the app, by either transport. */
export class Delivery {
  readonly acks: Ack[] = [];
  readonly sockets: Sockets;
  readonly #agent = new Agent();
  #held: (() => void)[] = [];
  #turn = 0;

  constructor(private readonly workspace: Workspace) {
    this.sockets = new Sockets(workspace, () => this.release());
  }

  /** Whether Slack would tell this app of the event, given its membership, scopes and subscriptions. */
  wants(event: Json): boolean {
    const { scopes, events } = this.workspace.settings;
    const channel = this.workspace.channels.get(String(event.channel));
    const subscribed = (name: string): boolean => events?.includes(name) ?? true;
    if (event.type === 'channel_id_changed') return subscribed('channel_id_changed');
    if (event.type === 'user_change') return subscribed('user_change') && scopes.includes('users:read');
    if (!channel) return false;
    const mayRead = scopes.includes(`${FAMILY[channel.kind]}:read`);
    if (event.type === 'channel_left' || event.type === 'group_left') return subscribed(event.type) && mayRead;
    if (!channel.members.has(BOT_USER)) return false;
    if (event.type === 'member_joined_channel') return subscribed(event.type) && mayRead;
    if (event.type === 'app_mention') return subscribed('app_mention') && scopes.includes('app_mentions:read');
    if (event.type !== 'message') return subscribed(String(event.type));
    return subscribed(`message.${FAMILY[channel.kind]}`) && scopes.includes(`${FAMILY[channel.kind]}:history`);
  }

  envelope(event: Json): Json {
    return {
      type: 'event_callback',
      team_id: TEAM,
      context_team_id: TEAM,
      api_app_id: APP,
      event,
      event_id: this.workspace.nextId('Ev'),
      event_time: Math.floor(Date.now() / 1000),
      authorizations: [{ team_id: TEAM, user_id: BOT_USER, is_bot: true, is_enterprise_install: false }],
      is_ext_shared_channel: this.workspace.channels.get(String(event.channel))?.shared ?? false,
    };
  }

  /** Tries until the event is acknowledged or the retries are spent. Waiting for a socket spends none. */
  async sendEvent(envelope: Json, firstAttempt = 0): Promise<Ack> {
    const retry = { attempt: firstAttempt, reason: 'http_timeout' };
    for (;;) {
      while (!this.#reachable()) await new Promise<void>((resolve) => this.#held.push(resolve));
      const [ack, result] = await this.#try('events_api', envelope, retry);
      const delayMs = this.workspace.settings.retryDelaysMs[retry.attempt++];
      if (result.ok || result.final || delayMs === undefined) return ack;
      retry.reason = result.reason;
      await new Promise<void>((resolve) => this.workspace.after(delayMs, resolve));
    }
  }

  /** Commands and interactions get one try. */
  async interact(payload: Json): Promise<Ack> {
    const [ack] = await this.#try(payload.command ? 'slash_commands' : 'interactive', payload, {
      attempt: 0,
      reason: '',
    });
    return ack;
  }

  release(): void {
    for (const resume of this.#held.splice(0)) resume();
  }

  async close(): Promise<void> {
    this.#agent.destroy();
    await this.sockets.close();
  }

  #reachable(): boolean {
    return !this.workspace.outage && (this.workspace.settings.requestUrls.length > 0 || this.sockets.count > 0);
  }

  async #try(kind: Kind, payload: Json, retry: Retry): Promise<[Ack, Attempt]> {
    const sentAt = Date.now();
    const result = await this.#send(kind, payload, retry);
    const ack: Ack = {
      type: ((payload.event as Json | undefined) ?? { type: 'slash_command', ...payload }).type as string,
      eventId: payload.event_id as string | undefined,
      attempt: retry.attempt,
      sentAt,
      ok: result.ok,
      tookMs: Date.now() - sentAt,
      body: result.ok ? result.body : undefined,
    };
    if (this.workspace.settings.log) this.acks.push(ack);
    this.workspace.events.emit('ack', ack);
    return [ack, result];
  }

  async #send(kind: Kind, payload: Json, { attempt, reason }: Retry): Promise<Attempt> {
    if (!this.#reachable()) return { ok: false, reason: 'connection_failed' };
    const { requestUrls, ackTimeoutMs } = this.workspace.settings;
    const isEvent = kind === 'events_api';
    const url = requestUrls[this.#turn++ % requestUrls.length];
    if (!url) {
      const retry = isEvent && { retry_attempt: attempt, retry_reason: attempt > 0 ? 'timeout' : '' };
      const body = await this.sockets.send({ type: kind, payload, accepts_response_payload: !isEvent, ...retry });
      return body ? { ok: true, body } : { ok: false, reason: 'timeout' };
    }
    const fields = kind === 'interactive' ? { payload: JSON.stringify(payload) } : (payload as Record<string, string>);
    const headers = {
      'content-type': isEvent ? 'application/json' : 'application/x-www-form-urlencoded',
      ...(attempt > 0 && { 'x-slack-retry-num': String(attempt), 'x-slack-retry-reason': reason }),
    };
    const body = isEvent ? JSON.stringify(payload) : new URLSearchParams(fields).toString();
    return signedPost(url, body, { headers, timeoutMs: ackTimeoutMs, agent: this.#agent });
  }
}
