import type { KnownBlock } from '@slack/types';
import type { ChatPostMessageResponse } from '@slack/web-api';
import type { Dispatcher } from 'undici';
import { HOUR_MS } from '../process/timing.js';
import type { Lease } from '../store/store.js';
import type { Identity } from './identity.js';
import type { SlackApi } from './api.js';
import { besidePressed, withWayBack, type Audience } from './audience.js';
import { Outage } from './outage.js';
import type { Surface } from './writers/posting.js';
import { Display, type DisplayHost } from './writers/display.js';
import { contentRefusalOf, refusalOf, type SlackError } from './error.js';
import { Forms } from './forms.js';
import { readHistory, type PastMessage } from './history.js';
import type { Message } from './message.js';
import { respond } from './response-url.js';
import { sendMessage, sendPage } from './simplifying.js';
import { setStatusLine } from './status-line.js';
import { isDm, type Place } from './place.js';

export type SessionStatus = 'processing' | 'suspended' | 'active';

const SET_STATUS = 'agents.sessions.setStatus';
const SEE_DM = 'This took a while, so the answer is in your DM with Arc.';
const WAITING_MARK = 'hourglass_flowing_sand';

/** What the rest of the bot asks of Slack, in its own words. */
export class Chat {
  readonly forms: Forms;

  constructor(
    private readonly api: SlackApi,
    readonly identity: Identity,
    private readonly dispatcher: Dispatcher,
    private readonly nativeStreams: boolean,
  ) {
    this.forms = new Forms(api);
  }

  display(place: Place, lease: Lease, host: DisplayHost, saving: Pick<Surface, 'save' | 'saveProgress'>): Display {
    const fenced = async <T>(panelId: string, write: () => Promise<T>): Promise<T> => {
      await lease.check();
      try {
        return await write();
      } finally {
        // Slack cannot refuse a write from a replica that has lost the thread, so the new owner is asked to look.
        await lease.check().catch(() => host.askRepair(panelId));
      }
    };
    const native = this.nativeStreams && isDm(place.channel);
    const { api, identity } = this;
    const { budget } = api;
    const { botUserId } = identity;
    return new Display(
      { api, budget, botUserId, place, signal: lease.signal, native, streams: new Set(), ...saving, fenced },
      host,
    );
  }

  /** For a caller that repeats a call to Slack itself: the pauses, and when to give up. */
  outage(): Outage {
    return new Outage(this.api.timing);
  }

  permalink(channel: string, ts: string): string {
    return `${this.identity.url}archives/${this.api.ids.current(channel)}/p${ts.replace('.', '')}`;
  }

  history(place: Place, range: { oldest?: string; latest?: string }, signal: AbortSignal): Promise<PastMessage[]> {
    return readHistory(this.api, place, range, { signal });
  }

  /**
   * Tells one person something, and is the one place that chooses how. Slack shows a private message only to somebody
   * who is active, and forgets it at a reload. So that is for the answer to what they have just done, and all else goes
   * to their DM.
   */
  async whisper(asked: Audience, message: Message, signal: AbortSignal): Promise<void> {
    const audience = message.leavesPressed ? besidePressed(asked) : asked;
    const { user, channel, root, responseUrl, replaces } = audience;
    if (!message.text) {
      if (responseUrl && replaces) await this.#respond(responseUrl, { delete_original: true }, signal);
      return;
    }
    if ((await this.#answerInPlace(audience, message, signal)) || message.isFleeting) return;
    try {
      await this.dm(user, withWayBack(message, audience, root && this.permalink(channel, root)), signal);
    } catch (error) {
      // With their DM closed to the bot, a private message that they may miss is better than none.
      if (!refusalOf(error) || !(await this.#answerInPlace({ ...audience, actedAt: Date.now() }, message, signal)))
        throw error;
      return this.api.log.warn({ err: error, user }, 'a DM could not be sent');
    }
    if (responseUrl && replaces) await this.#respond(responseUrl, { text: SEE_DM, replace_original: true }, signal);
  }

  /** Resolves to false if the person may have gone before Slack took it, or Slack will not show it there. */
  #answerInPlace(audience: Audience, message: Message, signal: AbortSignal): Promise<boolean> {
    return sendMessage(message, async (parts) => {
      for (const [at, part] of parts.entries())
        if (!(await this.#showInPlace(at > 0 ? besidePressed(audience) : audience, part, signal))) return false;
      return true;
    });
  }

  async #showInPlace(audience: Audience, { text, blocks }: Message, signal: AbortSignal): Promise<boolean> {
    const { user, channel, root, isInThread, responseUrl, replaces, actedAt = -Infinity } = audience;
    const { presentMs } = this.api.timing;
    const leftMs = Math.min(presentMs, actedAt + presentMs - Date.now());
    if (leftMs <= 0 || !channel) return false;
    const gone = new AbortController();
    const timer = setTimeout(() => gone.abort(), leftMs);
    let failure: SlackError | undefined;
    try {
      if (responseUrl) failure = await this.#respond(responseUrl, { text, blocks, replace_original: replaces }, signal);
      if (responseUrl && !failure) return true;
      const args = { user, channel, thread_ts: isInThread ? root : undefined, text, blocks };
      const patience = { signal: AbortSignal.any([signal, gone.signal]), attempts: Infinity, person: user };
      await this.api.call('chat.postEphemeral', args, patience);
      return true;
    } catch (error) {
      signal.throwIfAborted();
      const refusal = [error, failure].find(contentRefusalOf);
      if (refusal) throw refusal;
      return false;
    } finally {
      clearTimeout(timer);
    }
  }

  /**
   * A message in a person's DM with the bot, tried for a day. Posting to their id needs no further scope, but leaves
   * no way to look whether a post landed whose answer was lost: it may then stand twice.
   */
  async dm(user: string, message: Message, signal: AbortSignal): Promise<void> {
    await this.openDm(user, message, signal);
  }

  /** The same, for a caller that goes on in that DM. Resolves to its id. */
  openDm(user: string, message: Message, signal: AbortSignal): Promise<string> {
    return sendMessage(message, async (parts) => {
      let posted: ChatPostMessageResponse | undefined;
      for (const { text, blocks } of parts) {
        const args = { channel: user, text, blocks, unfurl_links: false, unfurl_media: false };
        posted = await this.api.call('chat.postMessage', args, { signal, attempts: Infinity, person: user });
      }
      return posted?.channel ?? user;
    });
  }

  /** Slack's status line under a thread, if there is budget now. A reply clears it. Resolves to whether it was set. */
  showSign(place: Place, user: string, text: string): Promise<boolean> {
    return setStatusLine(this.api, this.api.budget.of(user), place, text);
  }

  async clearSign({ channel, root }: Place, signal: AbortSignal): Promise<void> {
    const args = { channel_id: channel, thread_ts: root, status: '' };
    await this.api.attempt('assistant.threads.setStatus', args, { signal });
  }

  async markWaiting(channel: string, ts: string, on: boolean, signal: AbortSignal): Promise<void> {
    await this.api.attempt(
      on ? 'reactions.add' : 'reactions.remove',
      { channel, timestamp: ts, name: WAITING_MARK },
      // A mark that stayed would be untrue for good.
      { signal, attempts: on ? undefined : Infinity },
    );
  }

  async publishHome(user: string, page: KnownBlock[], signal: AbortSignal): Promise<void> {
    if (!this.api.offers('views.publish')) return;
    await sendPage(page, (blocks) =>
      this.api.call('views.publish', { user_id: user, view: { type: 'home', blocks } }, { signal }),
    ).catch((error: unknown) => {
      if (!signal.aborted) this.api.log.warn({ err: error }, 'App Home could not be shown');
    });
  }

  get hasAgentSessions(): boolean {
    return this.api.offers(SET_STATUS);
  }

  get hasStarterPrompts(): boolean {
    return this.api.offers('assistant.threads.setSuggestedPrompts');
  }

  /** Sets aside the calls that start and end a spinner, so that none is started that could not be ended. */
  async reserveStatus({ channel, root }: Place, starter?: string): Promise<boolean> {
    const budget = this.api.budget.of(starter);
    if (!this.api.offers(SET_STATUS, channel)) return true;
    if (!(await budget.reserve(SET_STATUS, `${channel}:${root}:end`, 'live')).granted) return false;
    return (await budget.reserve(SET_STATUS, `${channel}:${root}:start`, 'urgent')).granted;
  }

  /** `barred`: this channel refuses it, as it does while the bot is out of it. */
  async setStatus(
    { channel, root }: Place,
    status: SessionStatus,
    starter: string | undefined,
    signal: AbortSignal,
  ): Promise<'set' | 'barred' | 'failed'> {
    const hold = `${channel}:${root}:${status === 'processing' ? 'start' : 'end'}`;
    const args = { channel_id: channel, thread_ts: root, status, initiator_user_id: starter };
    // Slack ends a spinner by itself after an hour.
    const patience = status === 'processing' ? {} : { attempts: Infinity, longestMs: HOUR_MS };
    if (await this.api.attempt(SET_STATUS, args, { signal, hold, person: starter, ...patience })) return 'set';
    const isBarred = this.hasAgentSessions && !this.api.offers(SET_STATUS, channel);
    await this.api.budget.of(starter).release(SET_STATUS, hold);
    return isBarred ? 'barred' : 'failed';
  }

  /** Asks again for what the channel has refused. */
  forgetRefusals(channel: string): void {
    this.api.forgetLacks(channel);
  }

  async setTitle({ channel, root }: Place, title: string, signal: AbortSignal): Promise<void> {
    const args = { channel_id: channel, thread_ts: root, title };
    if (this.api.offers(SET_STATUS, channel))
      await this.api.attempt('agents.sessions.rename', args, { signal, priority: 'tidy' });
  }

  async setStarterPrompts(
    channel: string,
    prompts: { title: string; message: string }[],
    signal: AbortSignal,
  ): Promise<void> {
    const args = { channel_id: channel, prompts };
    await this.api.attempt('assistant.threads.setSuggestedPrompts', args, { signal });
  }

  /** Resolves to why Slack did not take it, if it did not. */
  async #respond(url: string, message: object, signal: AbortSignal): Promise<SlackError | undefined> {
    const failure = await respond(url, this.api.ids.outgoing(message), this.dispatcher, signal);
    if (failure) this.api.noteFaults(failure);
    return failure;
  }
}
