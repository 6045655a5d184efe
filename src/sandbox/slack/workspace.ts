import { EventEmitter } from 'node:events';
import { refuse } from './refusal.js';
import type * as T from './types.js';

export const TEAM = 'T1';
export const APP = 'AARC';
export const BOT_USER = 'UARC';
export const BOT_ID = 'BARC';
export const BOT_TOKEN = 'xoxb-sandbox';
export const APP_TOKEN = 'xapp-sandbox';
export const SIGNING_SECRET = 'sandbox-signing-secret';

export interface Stream {
  state: T.StreamState;
  mode?: 'chunks' | 'markdown_text';
  plan: boolean;
  recipient?: string;
  text: string;
  /** All that others in a channel see until the stop. */
  opening: { blocks: T.Block[]; text: string };
  startedAt: number;
  touchedAt: number;
  overflowed: boolean;
}

/** `blocks` is replaced, never changed in place, so that copies of a message stay as they were. */
export interface Message extends T.MessageRef {
  threadTs?: string;
  user: string;
  text: string;
  blocks: T.Block[];
  subtype?: string;
  onlyFor?: string;
  /** The `bot_id` of a tool that posted with the person's token. */
  tool?: string;
  /** The name that a webhook gave its post. Slack then names no user. */
  username?: string;
  files?: StoredFile[];
  attachments?: unknown;
  metadata?: T.Json;
  reactions?: Set<string>;
  editedTs?: string;
  stream?: Stream;
  unfurls?: boolean;
  /** Pings and unfurls already counted: an edit does not repeat them. */
  disturbed?: Set<string>;
  /** What was sent to the app about it, for redelivery. */
  envelopes?: T.Json[];
}

export interface StoredFile extends T.SlackFile {
  stage: 'reserved' | 'uploaded' | 'complete';
  length: number;
  extra?: T.Json;
  stub?: boolean;
}

export interface View {
  id: string;
  user: string;
  hash: string;
  body: T.Block & { blocks: T.Block[] };
  errors: Record<string, string>;
}

export interface Origin {
  user: string;
  channel?: string;
  /** The message that was clicked. */
  message?: Message;
  issuedAt: number;
  uses: number;
}

export const keyOf = (channel: string, ts: string): string => `${channel}/${ts}`;

/** Everything that the workspace holds. */
export class Workspace {
  readonly events = new EventEmitter<T.SlackEvents>().setMaxListeners(0);
  readonly people = new Map<string, T.Person>();
  readonly channels = new Map<string, T.Channel>();
  readonly userGroups = new Map<string, T.UserGroup>();
  readonly files = new Map<string, StoredFile>();
  readonly ephemerals = new Map<string, Message>();
  readonly openStreams = new Set<Message>();
  readonly sessions = new Map<string, T.AgentSession & { setAt: number }>();
  readonly prompts = new Map<string, { title: string; message: string }[]>();
  readonly modals = new Map<string, View[]>();
  readonly homes = new Map<string, View>();
  readonly triggers = new Map<string, Origin>();
  readonly responseUrls = new Map<string, Origin>();
  readonly pings: T.Disturbance[] = [];
  readonly unfurls: T.Disturbance[] = [];
  origin = '';
  gridOrigin = '';
  skewMs = 0;
  tokenError: string | undefined;
  outage = false;
  /** Hands an event to the app. Set once delivery exists. */
  announce: (event: T.Json) => void = () => {};

  readonly #messages = new Map<string, Message>();
  /** A channel's top-level messages under its id, and a thread's replies under its root's key. */
  readonly #lists = new Map<string, Message[]>();
  readonly #timers = new Set<NodeJS.Timeout>();
  #lastMicros = 0;
  #lastId = 0;
  #closed = false;

  constructor(readonly settings: T.SlackSettings) {}

  now(): number {
    return Date.now() + this.skewMs;
  }

  nextTs(): string {
    this.#lastMicros = Math.max(this.#lastMicros + 1, Date.now() * 1000);
    const digits = String(this.#lastMicros);
    return `${digits.slice(0, -6)}.${digits.slice(-6)}`;
  }

  nextId(prefix: string): string {
    return prefix + String(++this.#lastId).padStart(8, '0');
  }

  /** A timer that dies with the sandbox. Returns its cancellation. */
  after(delayMs: number, run: () => void): () => void {
    if (this.#closed) return () => {};
    const cancel = (): void => {
      clearTimeout(timer);
      this.#timers.delete(timer);
    };
    const timer = setTimeout(() => {
      cancel();
      run();
    }, delayMs);
    this.#timers.add(timer);
    return cancel;
  }

  close(): void {
    this.#closed = true;
    for (const timer of this.#timers) clearTimeout(timer);
  }

  addPerson(person: T.Person): void {
    this.people.set(person.id, person);
    if (!person.bot) this.addChannel(this.dmOf(person.id), 'im', [person.id, BOT_USER]);
  }

  addChannel(id: string, kind: T.Channel['kind'], members: Iterable<string>): T.Channel {
    const name = id.slice(1).toLowerCase();
    const channel = {
      id,
      name,
      kind,
      members: new Set(members),
      shared: false,
      archived: false,
      refusesSessions: false,
    };
    this.channels.set(id, channel);
    return channel;
  }

  dmOf(user: string): string {
    return `D${user.slice(1)}`;
  }

  teamOf(user: string): string {
    return this.people.get(user)?.team ?? TEAM;
  }

  /** A conversation as the bot may see it: private ones that it is not in do not exist. */
  visible(id: unknown): T.Channel {
    const channel = this.channels.get(String(id));
    if (!channel || (channel.kind !== 'channel' && !channel.members.has(BOT_USER))) refuse('channel_not_found');
    return channel;
  }

  joined(id: unknown): T.Channel {
    const channel = this.visible(id);
    return channel.members.has(BOT_USER) ? channel : refuse('not_in_channel');
  }

  writable(id: unknown): T.Channel {
    const channel = this.joined(id);
    return channel.archived ? refuse('is_archived') : channel;
  }

  needScope(scope: string): void {
    const { scopes } = this.settings;
    if (!scopes.includes(scope)) refuse('missing_scope', { needed: scope, provided: scopes.join(',') });
  }

  find(channel: string, ts: unknown): Message | undefined {
    return this.#messages.get(keyOf(channel, String(ts)));
  }

  /** The `ts` of the root of a message's thread, if the message exists. */
  rootOf(channel: string, ts: unknown): string | undefined {
    const message = this.find(channel, ts);
    return message && (message.threadTs ?? message.ts);
  }

  /** The thread that a post with this `thread_ts` lands in. With the root gone, that may be none. */
  threadFor(channel: string, threadTs: string | undefined, refusal: string): string | undefined {
    if (!threadTs) return undefined;
    return this.rootOf(channel, threadTs) ?? (this.settings.deletedThread === 'drop' ? undefined : refuse(refusal));
  }

  /** Moves a channel with all that it holds. The old id then names nothing. */
  changeChannelId(from: string, to: string): void {
    const move = <V>(map: Map<string, V>, rename: (value: V) => void = () => {}): void => {
      for (const [key, value] of [...map].filter(([name]) => name.split('/')[0] === from)) {
        map.delete(key);
        map.set(to + key.slice(from.length), value);
        rename(value);
      }
    };
    move(this.channels, (channel) => (channel.id = to));
    for (const map of [this.#messages, this.ephemerals]) move(map, (message) => (message.channel = to));
    move(this.#lists);
    move(this.sessions);
    for (const { shares } of this.files.values()) for (const it of shares) if (it.channel === from) it.channel = to;
  }

  history(channel: string): Message[] {
    return this.#lists.get(channel) ?? [];
  }

  replies(channel: string, rootTs: string): Message[] {
    return this.#lists.get(keyOf(channel, rootTs)) ?? [];
  }

  add(draft: Omit<Message, 'ts'>): Message {
    const message = { ...draft, ts: this.nextTs() };
    const key = keyOf(message.channel, message.ts);
    if (message.onlyFor) {
      this.ephemerals.set(key, message);
    } else {
      this.#messages.set(key, message);
      for (const name of listsOf(message)) {
        const list = this.#lists.get(name);
        if (list) list.push(message);
        else this.#lists.set(name, [message]);
      }
    }
    for (const file of message.files ?? []) {
      file.shares.push({ channel: message.channel, ts: message.ts, threadTs: message.threadTs });
    }
    return message;
  }

  remove(message: Message): void {
    const key = keyOf(message.channel, message.ts);
    this.openStreams.delete(message);
    if (message.onlyFor) {
      this.ephemerals.delete(key);
    } else if (this.replies(message.channel, message.ts).length > 0) {
      const text = 'This message was deleted.';
      const gone = {
        files: undefined,
        attachments: undefined,
        metadata: undefined,
        tool: undefined,
        editedTs: undefined,
      };
      Object.assign(message, { subtype: 'tombstone', user: 'USLACKBOT', text, blocks: [], ...gone });
    } else {
      this.#messages.delete(key);
      for (const name of listsOf(message)) {
        const list = this.#lists.get(name) ?? [];
        if (list.includes(message)) list.splice(list.indexOf(message), 1);
      }
    }
    this.changed(message, 'deleted');
  }

  changed(message: Message, kind: T.Change['kind'] = message.onlyFor ? 'ephemeral' : 'message'): void {
    this.events.emit('change', { kind, channel: message.channel, ts: message.ts, threadTs: message.threadTs });
  }

  setSession(channel: string, threadTs: string, fields: Partial<T.AgentSession>): void {
    const key = keyOf(channel, threadTs);
    const before = this.sessions.get(key) ?? { status: 'active', setAt: this.now() };
    const restart = fields.status && { setAt: this.now(), statusText: undefined };
    this.sessions.set(key, { ...before, ...restart, ...fields });
    this.events.emit('change', { kind: 'session', channel, threadTs });
  }

  session(channel: string, threadTs: string): T.AgentSession | undefined {
    const stored = this.sessions.get(keyOf(channel, threadTs));
    if (!stored) return undefined;
    const { setAt, ...session } = stored;
    const lapsed = session.status === 'processing' && this.now() - setAt > (session.statusText ? 120_000 : 3_600_000);
    return lapsed ? { status: 'active', title: session.title } : session;
  }
}

function listsOf({ channel, threadTs, subtype }: Message): string[] {
  if (!threadTs) return [channel];
  return subtype === 'thread_broadcast' ? [keyOf(channel, threadTs), channel] : [keyOf(channel, threadTs)];
}
