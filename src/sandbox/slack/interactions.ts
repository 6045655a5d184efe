import { randomUUID } from 'node:crypto';
import { mustFind } from './conversation.js';
import type { Delivery } from './delivery.js';
import { actionOf, fillIn } from './form-state.js';
import { acceptView } from './methods/views.js';
import { fromTyped } from './mrkdwn.js';
import { respond } from './response-url.js';
import type { Ack, Control, FormValues, Json, MessageRef, SeenMessage, SeenView } from './types.js';
import { wireMessage, wireView } from './wire.js';
import { APP, BOT_USER, keyOf, TEAM, type Message, type Origin, type View, type Workspace } from './workspace.js';

/** What people do that needs an answer within three seconds: commands, clicks, shortcuts and forms. */
export class Interactions {
  constructor(
    private readonly workspace: Workspace,
    private readonly delivery: Delivery,
  ) {}

  async command(line: string, user: string, channel: string): Promise<Ack> {
    const { workspace } = this;
    workspace.needScope('commands');
    const [, command, text = ''] = /^(\/\S+)\s*([^]*)$/.exec(line) ?? [];
    if (!command) throw new Error(`A command starts with a slash: ${line}`);
    const place = workspace.channels.get(channel);
    const ack = await this.delivery.interact({
      command,
      text: fromTyped(text, workspace),
      user_id: user,
      user_name: workspace.people.get(user)?.name.toLowerCase() ?? '',
      channel_id: channel,
      channel_name: place?.kind === 'im' ? 'directmessage' : (place?.name ?? ''),
      team_id: TEAM,
      team_domain: 'sandbox',
      api_app_id: APP,
      is_enterprise_install: 'false',
      ...this.#issue({ user, channel }),
    });
    if (ack.body?.text || ack.body?.blocks) respond(workspace, { user, channel, issuedAt: 0, uses: 0 }, ack.body);
    return ack;
  }

  async click(target: MessageRef | SeenMessage | SeenView, control: Control, as?: string): Promise<Ack> {
    const { workspace } = this;
    const action_ts = workspace.nextTs();
    if ('id' in target) {
      const user = as ?? target.user;
      const live = target.type === 'home' ? workspace.homes.get(target.user) : this.#top(target.user);
      if (!live) throw new Error('The view is closed');
      return this.delivery.interact({
        ...this.#common('block_actions', { user }),
        container: { type: 'view', view_id: target.id },
        view: wireView({ ...live, body: { ...live.body, blocks: target.blocks } }, fillIn(target.blocks, {}).values),
        actions: [{ ...actionOf(target.blocks, control), action_ts }],
      });
    }
    const { channel, ts } = target;
    const live = workspace.ephemerals.get(keyOf(channel, ts)) ?? workspace.find(channel, ts);
    const shown: Message =
      'blocks' in target
        ? { ...target, text: target.fallback, files: undefined, reactions: undefined, stream: undefined }
        : (live ?? mustFind(workspace, target));
    const user = as ?? shown.onlyFor ?? 'UEDITOR';
    if (shown.onlyFor && shown.onlyFor !== user) throw new Error(`Only ${shown.onlyFor} sees this message`);
    const message = (live ?? shown).user === BOT_USER ? (live ?? shown) : undefined;
    return this.delivery.interact({
      ...this.#common('block_actions', { user, channel, message }),
      container: { type: 'message', message_ts: ts, channel_id: channel, is_ephemeral: Boolean(shown.onlyFor) },
      // Slack keeps no ephemeral, so it cannot send one back.
      message: shown.onlyFor ? undefined : wireMessage(workspace, shown, { metadata: true }),
      state: { values: {} },
      actions: [{ ...actionOf(shown.blocks, control), action_ts }],
    });
  }

  async shortcut(ref: MessageRef, callbackId: string, user: string): Promise<Ack> {
    const message = wireMessage(this.workspace, mustFind(this.workspace, ref), {});
    return this.delivery.interact({
      ...this.#common('message_action', { user, channel: ref.channel }),
      callback_id: callbackId,
      action_ts: this.workspace.nextTs(),
      message_ts: ref.ts,
      message,
    });
  }

  async submit(user: string, given: FormValues): Promise<Ack> {
    const { workspace } = this;
    const view = this.#top(user);
    if (!view?.body.submit) throw new Error(`${user} has no form open`);
    const { values, errors } = fillIn(view.body.blocks, given);
    if (Object.keys(errors).length > 0) {
      view.errors = errors;
      workspace.events.emit('change', { kind: 'view' });
      throw new Error(`The form is not complete: ${JSON.stringify(errors)}`);
    }
    const payload = { ...this.#common('view_submission', { user }), view: wireView(view, values), response_urls: [] };
    const ack = await this.delivery.interact(payload);
    if (ack.body) this.#obey(view, ack.body);
    return ack;
  }

  async closeModal(user: string): Promise<void> {
    const view = this.workspace.modals.get(user)?.pop();
    this.workspace.events.emit('change', { kind: 'view' });
    if (!view?.body.notify_on_close) return;
    await this.delivery.interact({ ...this.#common('view_closed', { user }), view: wireView(view), is_cleared: false });
  }

  #obey(view: View, { response_action: action, errors, view: next }: Json): void {
    const { workspace } = this;
    const stack = workspace.modals.get(view.user) ?? [];
    const accept = (): View => acceptView(workspace, next, 'modal', view.user);
    if (action === 'errors') view.errors = errors as View['errors'];
    else if (action === 'update') Object.assign(view, accept(), { id: view.id });
    else if (action === 'push') stack.push(accept());
    else workspace.modals.set(view.user, action === 'clear' ? [] : stack.filter((other) => other !== view));
    workspace.events.emit('change', { kind: 'view' });
  }

  #top(user: string): View | undefined {
    return this.workspace.modals.get(user)?.at(-1);
  }

  #issue(from: Omit<Origin, 'issuedAt' | 'uses'>): Json {
    const { workspace } = this;
    const id = randomUUID();
    const origin = { ...from, issuedAt: workspace.now(), uses: 0 };
    workspace.triggers.set(id, { ...origin });
    if (!from.channel) return { trigger_id: id };
    workspace.responseUrls.set(id, origin);
    return { trigger_id: id, response_url: `${workspace.origin}/respond/${id}` };
  }

  #common(type: string, from: Omit<Origin, 'issuedAt' | 'uses'>): Json {
    const { people, channels } = this.workspace;
    const name = people.get(from.user)?.name.toLowerCase();
    return {
      type,
      api_app_id: APP,
      team: { id: TEAM, domain: 'sandbox' },
      enterprise: null,
      is_enterprise_install: false,
      user: { id: from.user, username: name, name, team_id: this.workspace.teamOf(from.user) },
      channel: from.channel && { id: from.channel, name: channels.get(from.channel)?.name },
      ...this.#issue(from),
    };
  }
}
