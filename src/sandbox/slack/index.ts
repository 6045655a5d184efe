import type { EventEmitter } from 'node:events';
import { Conversation } from './conversation.js';
import { addDefaultCast, DEFAULT_SETTINGS } from './defaults.js';
import { Delivery } from './delivery.js';
import { FrontDoor } from './front-door.js';
import { Interactions } from './interactions.js';
import { wireUser } from './methods/directory.js';
import { expireIfDue } from './methods/streams.js';
import { seeMessage, seeView } from './seen.js';
import { Servers } from './servers.js';
import type * as T from './types.js';
import { APP_TOKEN, BOT_TOKEN, BOT_USER, SIGNING_SECRET, TEAM, Workspace } from './workspace.js';

export { PASSING_ERRORS, PASSING_UPDATE_ERRORS } from './defaults.js';
export { canvas, list } from './documents.js';
export { refusingBlocks } from './refused-blocks.js';
export type * from './types.js';

/**
 * A strict local Slack. Settings and shapes are in types.ts.
 *
 * Team T1 has the bot UARC and the people UEDITOR (who acts unless another is named), UMEMBER, UOTHER, UGUEST and
 * UEXTERNAL (team T2). The bot is in CGENERAL and in the externally shared CSHARED, and not in CNOBOT.
 *
 *     const question = slack.say({ text: '@Arc hello' });
 *     await expect.poll(() => slack.replies(question)[0]?.text).toContain('Hello');
 *     await slack.click(slack.replies(question)[0], 'Stop', 'UMEMBER');
 */
export class SlackSandbox {
  readonly botToken = BOT_TOKEN;
  readonly appToken = APP_TOKEN;
  readonly signingSecret = SIGNING_SECRET;

  readonly #workspace = new Workspace({ ...DEFAULT_SETTINGS });
  readonly #door = new FrontDoor(this.#workspace);
  readonly #delivery = new Delivery(this.#workspace);
  readonly #conversation = new Conversation(this.#workspace, this.#delivery);
  readonly #interactions = new Interactions(this.#workspace, this.#delivery);
  readonly #servers = new Servers(this.#workspace, this.#door, this.#delivery);

  /** `change` when anything visible changes, `call` after each call, `ack` after each delivery attempt. */
  readonly events: EventEmitter<T.SlackEvents> = this.#workspace.events;
  /** The app's calls, in order of arrival. */
  readonly calls: T.Call[] = this.#door.calls;
  readonly acks: T.Ack[] = this.#delivery.acks;
  /** Whom the bot's messages would have notified, and what they would have unfurled, in any state that they had. */
  readonly pings: T.Disturbance[] = this.#workspace.pings;
  readonly unfurls: T.Disturbance[] = this.#workspace.unfurls;
  readonly people: ReadonlyMap<string, T.Person> = this.#workspace.people;
  readonly channels: ReadonlyMap<string, T.Channel> = this.#workspace.channels;
  readonly userGroups: ReadonlyMap<string, T.UserGroup> = this.#workspace.userGroups;

  private constructor() {}

  /** Listens on a free port of 127.0.0.1. */
  static async start(options: Partial<T.SlackSettings> = {}): Promise<SlackSandbox> {
    const slack = new SlackSandbox();
    const delivery = slack.#delivery;
    slack.configure(options);
    addDefaultCast(slack.#workspace);
    slack.#workspace.announce = (event) => void (delivery.wants(event) && slack.emit(event));
    await slack.#servers.listen();
    return slack;
  }

  async close(): Promise<void> {
    this.#workspace.close();
    await this.#delivery.close();
    await this.#servers.close();
  }

  // Setting up

  /** For `slackApiUrl`. Files and response URLs share its origin. */
  get apiUrl(): string {
    return `${this.#workspace.origin}/api/`;
  }

  /** Where downloads are redirected under the `grid` setting. */
  get gridOrigin(): string {
    return this.#workspace.gridOrigin;
  }

  /** Changes settings at any time, such as `requestUrls` once the app has a port. */
  configure(settings: Partial<T.SlackSettings>): void {
    const given = Object.entries(settings).filter(([, value]) => value !== undefined);
    Object.assign(this.#workspace.settings, Object.fromEntries(given));
    this.#delivery.release();
  }

  /** Adds or replaces a person, with a DM. Someone of T1 joins every public channel. */
  addPerson(person: T.Person): void {
    this.#workspace.addPerson(person);
    if ((person.team ?? TEAM) !== TEAM) return;
    for (const channel of this.channels.values()) if (channel.kind === 'channel') channel.members.add(person.id);
  }

  /** Edits a profile or deactivates its person, and sends `user_change`, unless Slack is to `withhold` it. */
  async changePerson(id: string, changes: Partial<T.Person>, { withhold = false } = {}): Promise<void> {
    const person = this.people.get(id);
    if (!person) throw new Error(`There is nobody with the id ${id}`);
    const event = { type: 'user_change', user: wireUser(this.#workspace, Object.assign(person, changes)) };
    if (!withhold && this.#delivery.wants(event)) await this.emit(event);
  }

  /** Until `comeBack`, no private message reaches the person. Those that they had are gone, as after a reload. */
  goAway(user: string): void {
    this.reload(user);
    Object.assign(this.people.get(user) ?? {}, { away: true });
  }

  comeBack(user: string): void {
    Object.assign(this.people.get(user) ?? {}, { away: false });
  }

  /** The person's Slack starts afresh, or they move to their phone, and so loses their private messages. */
  reload(user: string): void {
    const workspace = this.#workspace;
    for (const message of workspace.ephemerals.values()) if (message.onlyFor === user) workspace.remove(message);
  }

  /** By default public, with the bot and everyone of T1. Change `members` of the result to invite or remove. */
  addChannel(id: string, options: { kind?: T.Channel['kind']; members?: string[]; shared?: boolean } = {}): T.Channel {
    const members = options.members ?? [...this.people.keys()].filter((user) => this.#workspace.teamOf(user) === TEAM);
    const channel = this.#workspace.addChannel(id, options.kind ?? 'channel', members);
    return Object.assign(channel, { shared: options.shared ?? false });
  }

  /** Typing `@` and the handle mentions it: by default `@oncall` for SONCALL. */
  setUserGroup(id: string, users: string[], handle = id.slice(1).toLowerCase()): void {
    this.#workspace.userGroups.set(id, { handle, users });
  }

  /** The id of a person's DM with the bot: DEDITOR for UEDITOR. */
  dm(user = 'UEDITOR'): string {
    return this.#workspace.dmOf(user);
  }

  // Acting as people

  say(saying: T.Saying): T.Said {
    return this.#conversation.say(saying);
  }

  /** Sends `message_changed`, and `app_mention` again if the new text mentions the bot. */
  edit(message: T.MessageRef, text: string): Promise<T.Ack[]> {
    return this.#conversation.edit(message, text);
  }

  /** Slack adds a link's preview: a `message_changed` that is no edit. */
  preview(message: T.MessageRef): Promise<T.Ack[]> {
    return this.#conversation.preview(message);
  }

  /** A notice from Slack itself, in a channel or a thread. */
  notice(text: string, place: string | T.MessageRef, from: 'USLACK' | 'USLACKBOT' = 'USLACK'): T.Said {
    return this.#conversation.notice(text, place, from);
  }

  /** An incoming webhook's post: a `bot_message` with a `username`, and no user or `bot_profile`. */
  webhook(username: string, post: Pick<T.Saying, 'text' | 'channel' | 'attachments'>): T.Said {
    return this.#conversation.webhook(username, post);
  }

  /** Sends `channel_left` or `group_left`, unless Slack is to `withhold` it. */
  removeBot(channel = 'CGENERAL', { by = 'UEDITOR', withhold = false } = {}): Promise<T.Ack[]> {
    return this.#conversation.removeBot(channel, by, withhold);
  }

  /** Lets the bot in, or another `user`, and sends `member_joined_channel`. */
  invite(channel = 'CGENERAL', { user = BOT_USER, by = 'UEDITOR' } = {}): Promise<T.Ack[]> {
    return this.#conversation.invite(channel, user, by);
  }

  /** Afterwards the old id names nothing: use `{ channel: to, ts }` for the channel's messages. */
  changeChannelId(from: string, to: string): Promise<T.Ack[]> {
    return this.#conversation.changeChannelId(from, to);
  }

  /** Deletes anyone's message, as an admin can. A root with replies becomes a tombstone, by `message_changed`. */
  delete(message: T.MessageRef): Promise<T.Ack[]> {
    return this.#conversation.delete(message);
  }

  /** Sends a person's message again, as a retry with the same event ids. */
  redeliver(message: T.MessageRef): Promise<T.Ack[]> {
    return this.#conversation.redeliver(message);
  }

  /** Sends any event, whatever the app subscribes to. `envelope` overrides fields around it. */
  emit(event: T.Json, envelope: T.Json = {}): Promise<T.Ack> {
    return this.#delivery.sendEvent({ ...this.#delivery.envelope(event), ...envelope });
  }

  /** Sends any interaction or command payload as it is, such as a forged one. */
  interact(payload: T.Json): Promise<T.Ack> {
    return this.#delivery.interact(payload);
  }

  /** `line` is as typed: `/arc help`. Text in the ack becomes an ephemeral. */
  command(line: string, { user = 'UEDITOR', channel = 'CGENERAL' } = {}): Promise<T.Ack> {
    return this.#interactions.command(line, user, channel);
  }

  /**
   * Presses a button or picks an option. A seen message or view is clicked as it was when seen, so an old copy makes a
   * stale click; a bare `{ channel, ts }` is clicked as it is now. The owner of an ephemeral or a view is the default user.
   */
  async click(
    target: T.MessageRef | T.SeenMessage | T.SeenView | undefined,
    control: T.Control,
    user?: string,
  ): Promise<T.Ack> {
    if (!target) throw new Error(`There is nothing to click ${JSON.stringify(control)} on`);
    return this.#interactions.click(target, control, user);
  }

  /** Fills in and submits the person's open modal. Rejects if a required input is empty. */
  submit(values: T.FormValues = {}, user = 'UEDITOR'): Promise<T.Ack> {
    return this.#interactions.submit(user, values);
  }

  closeModal(user = 'UEDITOR'): Promise<void> {
    return this.#interactions.closeModal(user);
  }

  shortcut(message: T.MessageRef, callbackId: string, user = 'UEDITOR'): Promise<T.Ack> {
    return this.#interactions.shortcut(message, callbackId, user);
  }

  openTab(tab: 'home' | 'messages', user = 'UEDITOR'): Promise<T.Ack[]> {
    return this.#conversation.openTab(user, tab);
  }

  /** Slack's own Stop: ends the thread's open streams and tells the app. The status stays until the app changes it. */
  nativeStop(thread: T.MessageRef, user = 'UEDITOR'): Promise<T.Ack[]> {
    return this.#conversation.stop(thread, user);
  }

  // Looking

  message({ channel, ts }: T.MessageRef): T.SeenMessage | undefined {
    const message = this.#workspace.find(channel, ts);
    return message && seeMessage(this.#workspace, message);
  }

  /** The root and all replies. A `viewer` who is not its recipient sees only the opening of a live channel stream. */
  thread({ channel, ts }: T.MessageRef, viewer?: string): T.SeenMessage[] {
    const workspace = this.#workspace;
    const root = workspace.find(channel, workspace.rootOf(channel, ts));
    return root ? [root, ...workspace.replies(channel, root.ts)].map((it) => seeMessage(workspace, it, viewer)) : [];
  }

  /** The bot's replies in a thread. */
  replies(thread: T.MessageRef): T.SeenMessage[] {
    return this.thread(thread).filter((message) => message.fromBot && message.threadTs);
  }

  /** A channel's top-level messages, oldest first. */
  history(channel = 'CGENERAL'): T.SeenMessage[] {
    return this.#workspace.history(channel).map((message) => seeMessage(this.#workspace, message));
  }

  /** One person's or everyone's, oldest first. One that came while they were away, or in a thread with no reply, is never shown. */
  ephemerals(user?: string): T.SeenMessage[] {
    const all = [...this.#workspace.ephemerals.values()];
    return all.filter((it) => !user || it.onlyFor === user).map((it) => seeMessage(this.#workspace, it));
  }

  /** The files that the bot shared in a thread, or anywhere. */
  files(thread?: T.MessageRef): T.SlackFile[] {
    if (thread) return this.replies(thread).flatMap((message) => message.files);
    return [...this.#workspace.files.values()].filter((file) => file.user === BOT_USER && file.shares.length > 0);
  }

  file(id: string): T.SlackFile | undefined {
    return this.#workspace.files.get(id);
  }

  modal(user = 'UEDITOR'): T.SeenView | undefined {
    const view = this.#workspace.modals.get(user)?.at(-1);
    return view && seeView(view);
  }

  home(user = 'UEDITOR'): T.SeenView | undefined {
    const view = this.#workspace.homes.get(user);
    return view && seeView(view);
  }

  session({ channel, ts }: T.MessageRef): T.AgentSession | undefined {
    return this.#workspace.session(channel, this.#workspace.rootOf(channel, ts) ?? ts);
  }

  suggestedPrompts(channel = this.dm()): { title: string; message: string }[] {
    return this.#workspace.prompts.get(channel) ?? [];
  }

  callsTo(method: string): T.Call[] {
    return this.calls.filter((call) => call.method === method);
  }

  /** Open TCP sockets of Socket Mode, dead ones included. Past ten, a new one is turned away. */
  get connections(): number {
    return this.#delivery.sockets.count;
  }

  /** How often the last socket has closed, leaving none. */
  get socketGaps(): number {
    return this.#delivery.sockets.gaps;
  }

  // Faults

  /** Asks the hook about each call; the first fault returned applies. Returns the hook's removal. */
  onCall(hook: T.FaultHook): () => void {
    this.#door.hooks.add(hook);
    return () => void this.#door.hooks.delete(hook);
  }

  /** Spoils the next calls of one method. Returns the fault's removal. */
  failNext(method: string, fault: T.Fault, times = 1): () => void {
    return this.onCall((call) => (call.method === method && times-- > 0 ? fault : undefined));
  }

  /** Spoils every call, while sockets and events go on. Returns the fault's removal. */
  failAll(fault: T.Fault): () => void {
    return this.onCall(() => fault);
  }

  /** Agent sessions answer `not_authorized` in this channel alone. */
  refuseSessions(channel: string, refuses = true): void {
    this.#workspace.visible(channel).refusesSessions = refuses;
  }

  /** While it lasts every request gets 503, sockets are cut and refused, and events wait. */
  setOutage(down: boolean): void {
    this.#workspace.outage = down;
    if (down) this.dropSockets();
    else this.#delivery.release();
  }

  /** The bot token is refused with this error until `restoreToken`. */
  revokeToken(error = 'token_revoked'): void {
    this.#workspace.tokenError = error;
  }

  restoreToken(): void {
    this.#workspace.tokenError = undefined;
  }

  archive(channel: string, archived = true): void {
    this.#workspace.visible(channel).archived = archived;
  }

  /** Asks every open socket to reconnect. It serves until there is a newer one, for ten seconds at most. */
  refreshSockets(reason = 'refresh_requested'): void {
    this.#delivery.sockets.refresh(reason);
  }

  /** Open sockets stay connected but pass no frame, pongs included, and swallow their share of payloads. New ones work. */
  deafenSockets(): void {
    this.#delivery.sockets.deafen();
  }

  dropSockets(): void {
    this.#delivery.sockets.drop();
  }

  /** Moves the clock of rate limits, streams, sessions, triggers and response URLs forward. */
  advanceClock(ms: number): void {
    this.#workspace.skewMs += ms;
    for (const message of this.#workspace.openStreams) expireIfDue(this.#workspace, message);
  }
}
