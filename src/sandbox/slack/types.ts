export type Json = Record<string, unknown>;

/** Any node of Block Kit: a block, an element, an option or a text object. */
export interface Block {
  type?: string;
  block_id?: string;
  action_id?: string;
  text?: string | Block;
  title?: string | Block;
  label?: Block;
  value?: string;
  url?: string;
  elements?: Block[];
  element?: Block;
  options?: Block[];
  option_groups?: Block[];
  [field: string]: unknown;
}

export interface SlackSettings {
  /** Granted bot scopes. Default: every scope that the sandbox knows. */
  scopes: readonly string[];
  /** Subscribed bot events, as a manifest names them. Default: all. */
  events: readonly string[] | undefined;
  /** False: the `agents.*` and `assistant.*` methods are refused. */
  agentFeatures: boolean;
  /** False: the stream methods answer `feature_not_enabled`. */
  streaming: boolean;
  /** False: a message with a chart is refused. */
  charts: boolean;
  /** True: message metadata is dropped with a warning. */
  dropMetadata: boolean;
  /** A stream ends at this age (300 s), or after this long without a call (300 s). */
  streamLifetimeMs: number;
  streamIdleMs: number;
  /** Multiplies every rate limit (1). False lifts them. */
  rateLimits: number | false;
  /** Deliver by signed HTTP, to each of these in turn. Empty (the default) is Socket Mode. */
  requestUrls: readonly string[];
  /** Waits before each redelivery of an unacknowledged event (0, 1 and 5 minutes). */
  retryDelaysMs: readonly number[];
  ackTimeoutMs: number;
  pingIntervalMs: number;
  /** Which of the bot's own writes come back as events: `all` (the default) includes edits and deletions. */
  echo: 'all' | 'posts' | 'none';
  /** An uploaded file shows in its thread this long after the call that completes it (20 ms). */
  fileShareDelayMs: number;
  /** A post to a thread whose root is gone: `drop` (the default) shows it in the channel, `refuse` answers an error. */
  deletedThread: 'drop' | 'refuse';
  /** True: as on Enterprise Grid, a download redirects to `gridOrigin`, which needs the token again. */
  grid: boolean;
  /** Uploads with these extensions get `file_type_not_allowed`, at the last step (the default) or the first. */
  refusedFileTypes: readonly string[];
  refuseFileTypeAt: 'reserve' | 'complete';
  /** True: a socket's closing is never finished. It takes its share of payloads until the app destroys it. */
  socketsLinger: boolean;
  /** False: `calls` and `acks` stay empty, for long runs. The `call` and `ack` events still fire. */
  log: boolean;
}

export interface Person {
  id: string;
  name: string;
  /** Another team than T1 makes an external person. */
  team?: string;
  /** By default their name in lower case at example.com. Null: the profile has none. */
  email?: string | null;
  /** Such as Europe/Berlin. */
  tz?: string;
  deactivated?: boolean;
  /** Not active: no private message reaches them. */
  away?: boolean;
  guest?: boolean;
  bot?: boolean;
}

export interface Channel {
  id: string;
  name: string;
  kind: 'channel' | 'group' | 'im' | 'mpim';
  members: Set<string>;
  shared: boolean;
  archived: boolean;
  /** True: the `agents.*` and `assistant.threads.*` methods answer `not_authorized` here, and only here. */
  refusesSessions: boolean;
}

export interface UserGroup {
  /** What people type after the `@`. */
  handle: string;
  users: string[];
}

/** Names a message. Where a thread is wanted, any message of it will do. */
export interface MessageRef {
  channel: string;
  ts: string;
}

export interface SlackFile {
  id: string;
  name: string;
  title: string;
  mimetype: string;
  bytes: Buffer;
  user: string;
  /** Where it was shared. */
  shares: (MessageRef & { threadTs?: string })[];
}

export interface Button {
  label: string;
  blockId: string;
  actionId: string;
  value?: string;
  url?: string;
  style?: string;
}

export interface Seen {
  /** What a reader sees, without markup. Button labels are left out. */
  text: string;
  /** The source of the Markdown blocks joined by blank lines, or all that was streamed. */
  markdown: string;
  blocks: Block[];
  buttons: Button[];
}

export type StreamState = 'open' | 'stopped' | 'expired' | 'stopped_by_user';

/** A copy of a message at one moment: it does not change when the message does. */
export interface SeenMessage extends MessageRef, Seen {
  threadTs?: string;
  /** The author. */
  user: string;
  fromBot: boolean;
  /** The top-level `text`, as sent. */
  fallback: string;
  /** Set on an ephemeral: who sees it. */
  onlyFor?: string;
  files: SlackFile[];
  /** Emoji names. */
  reactions: string[];
  replyCount: number;
  /** A person has edited it. The bot's own edits leave no mark. */
  edited: boolean;
  attachments: Json[];
  metadata?: Json;
  stream?: StreamState;
}

export interface SeenView extends Seen {
  id: string;
  type: 'modal' | 'home';
  user: string;
  title: string;
  submit?: string;
  close?: string;
  callbackId: string;
  /** What the app answered to the last submission, by block id. */
  errors: Record<string, string>;
}

export interface AgentSession {
  status: 'processing' | 'active' | 'suspended' | 'closed';
  title?: string;
  /** The text of `assistant.threads.setStatus`. */
  statusText?: string;
}

/** `target` is a user or group id, `here`, `channel` or `everyone` for a ping, and a URL for an unfurl. */
export interface Disturbance extends MessageRef {
  target: string;
}

export interface Call {
  /** A Web API method, or `upload`, `download` or `response_url`. */
  method: string;
  args: Json;
  /** Arrival, in epoch milliseconds. */
  at: number;
  /** `ok`, Slack's error code (`ratelimited` for a 429), `http_503` or `html_200` and the like, `dropped`, or `pending`. */
  outcome: string;
  /** What Slack said was wrong with the blocks. */
  detail?: string[];
}

export interface Fault {
  /** Waits first; then the rest of the fault applies, or the call goes through. */
  delayMs?: number;
  /** Refuses with this code. */
  error?: string;
  /** With `error`: Slack's lines on what is wrong, each ending like `[json-pointer:/blocks/0]`. */
  faults?: string[];
  /** With `error`: answers 400 and the bare code, as a response URL may. */
  bare?: boolean;
  /** Answers 429. */
  retryAfterSeconds?: number;
  /** Answers with this HTTP status. */
  status?: number;
  /** Answers with an HTML page, as a proxy or an outage does, under `status` or else 200. */
  html?: boolean;
  /** Applies the call, then cuts the connection. */
  dropReply?: boolean;
  /** Applies the call even though `error`, `status` or `html` is answered. */
  apply?: boolean;
}

/** May be async, to hold a call for as long as a test needs. */
export type FaultHook = (call: Call) => Fault | undefined | Promise<Fault | undefined>;

/** One attempt at a delivery. */
export interface Ack {
  /** The event's or interaction's type, or `slash_command`. */
  type: string;
  eventId?: string;
  /** 0 for the first try. */
  attempt: number;
  sentAt: number;
  /** Whether it was acknowledged in time. */
  ok: boolean;
  tookMs: number;
  body?: Json;
}

export interface Change {
  kind: 'message' | 'deleted' | 'ephemeral' | 'reaction' | 'view' | 'session' | 'prompts' | 'channel';
  channel?: string;
  ts?: string;
  threadTs?: string;
}

export interface SlackEvents {
  change: [Change];
  call: [Call];
  ack: [Ack];
}

export interface Saying {
  /**
   * As typed: `@Arc`, other names, group handles and `@here` become mentions, URLs become links, and `&`, `<`, `>` are
   * escaped. Code, `> ` quotes and lists (`1.` or `•`, four spaces for each sub-level) get their rich text elements.
   */
  text?: string;
  /** In place of `text`: the event's text exactly, such as `<@UARC> a &amp; b`. */
  mrkdwn?: string;
  /** Default UEDITOR. */
  user?: string;
  /** Default: the thread's channel, else CGENERAL. */
  channel?: string;
  thread?: MessageRef;
  broadcast?: boolean;
  /** `extra` overrides fields of the file object, such as `size`. `stub` sends only the id, as Slack Connect does. */
  files?: { name: string; content: string | Uint8Array; mimetype?: string; extra?: Json; stub?: boolean }[];
  attachments?: Json[];
  /** In place of the `rich_text` block made from the text. */
  blocks?: Block[];
  /** A mention's `message` event goes before its `app_mention`, not after. */
  messageFirst?: boolean;
  /** `@Arc` is written with the bot's `B…` id, as a phone can do. No `app_mention` follows. */
  mentionByBotId?: boolean;
  /** A tool posts it with the person's token: it has their `user` and the tool's `bot_id`. */
  viaTool?: boolean;
}

export interface Said extends MessageRef {
  /** Settles with each event's last attempt, once it is acknowledged or given up. Never rejects. */
  acked: Promise<Ack[]>;
}

/** A control by its label (a button's or an option's), or by its ids. */
export type Control = string | { blockId: string; actionId: string; option?: string };

/** By an input's label, block id or action id: its text, or the labels or values of the chosen options. */
export type FormValues = Record<string, string | string[]>;
