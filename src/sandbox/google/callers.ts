import { randomUUID } from 'node:crypto';
import type { AgentScript, CallState, Resources } from './agent-script.js';
import { instructedAgent, ROOT_AGENT } from './agent.js';
import type { App } from './app.js';
import type { Behaviour } from './behaviour.js';
import type { UpperBound } from './call-filter.js';
import { CallLog, type ListOrder } from './call-log.js';
import { chanceOf } from './chance.js';
import { exchange, headOf, servingOf, turnJson, turnsOf, type StoredCall } from './conversation.js';
import { ApiError } from './errors.js';
import { exactExchanges, lengthOf, Line, type ExactCall, type Traffic } from './line.js';
import { usualCaller } from './usual-callers.js';
import type { Json } from './wire.js';

const STATE_LIFE_MS = 30 * 60_000;

export interface CallerInput {
  text: string;
  variables?: Json;
  /** A full name. Without it the draft answers. */
  deployment?: string;
}

interface Session extends CallState {
  lastAtMs: number;
  isOver: boolean;
  /** What answered its last turn. */
  resources?: Resources;
}

function isLogging(app: App): boolean {
  const settings = app.get('app')?.loggingSettings as { conversationLoggingSettings?: Json } | undefined;
  return !settings?.conversationLoggingSettings?.disableConversationLogging;
}

function deploymentName(app: App, id: string | undefined): string | undefined {
  return id ? `${app.name}/deployments/${id}` : app.list('deployments')[0]?.name;
}

/** Callers' sessions with the apps, and the conversations that they leave behind. */
export class Callers {
  /** Answers every caller from now on. */
  agent: AgentScript = instructedAgent;
  /** Whether a running session gets an edit of the draft, or keeps the agent that it began with. */
  followsEdits = true;
  /** For so long after an agent is patched, the draft answers with this status, which is a 400. */
  afterPatch: { ms: number; status: 'INVALID_ARGUMENT' | 'FAILED_PRECONDITION' } | undefined;
  /** Whether the spans of a stored conversation have their attributes. */
  keepsAttributes = true;
  /** Whether the tools that a callback calls lie inside its span, or beside it. */
  nestsCallbackTools = true;
  /** False: during a split each turn goes to a version of its own, and a conversation names the last. */
  staysWithVersion = true;
  listOrder: ListOrder = 'newest';
  /** What the list makes of `start_time <`. */
  upperBound: UpperBound = 'works';
  /** The longest page of conversations. */
  mostPerPage = 100;
  /** Whether listed conversations have `deployment` and `appVersion`. */
  listsVersion = false;
  /** Whether listed conversations have `turns`. */
  listsTurns = false;
  /** How long after its start a conversation can be listed and read. */
  appearsAfterMs = 0;
  readonly #logs = new Map<App, CallLog>();
  readonly #sessions = new Map<string, Session>();
  readonly #unfinished = new WeakMap<StoredCall, StoredCall['exchanges']>();
  #batches = 0;

  constructor(private readonly behaviour: Behaviour) {}

  /** Lets 30 idle minutes pass for every session. */
  expire(): void {
    for (const session of this.#sessions.values()) session.lastAtMs = 0;
  }

  /** Turns the app's conversation logging on or off, as somebody in the console. */
  setLogging(app: App, isOn: boolean): void {
    const loggingSettings = { conversationLoggingSettings: { disableConversationLogging: !isOn } };
    app.change('app', { loggingSettings }, 'colleague@example.com');
  }

  /** A whole call, as a customer made it. Returns its address in the console. */
  call(app: App, id: string, sentences: string[], deployment?: string): string {
    for (const text of sentences)
      this.say(app, id, { text, deployment: deployment && deploymentName(app, deployment) });
    return `https://ces.cloud.google.com/${app.name}?panel=conversation_list&id=${id}&source=LIVE`;
  }

  /** Many whole calls, to whatever the deployment serves now. Returns their ids, oldest first. */
  traffic(
    app: App,
    { count, to = Date.now(), from = to, says, seed = 0, endsBy = Date.now(), ...rest }: Traffic,
  ): string[] {
    const deployment = deploymentName(app, rest.deployment);
    const line = new Line(app, deployment, this.staysWithVersion);
    const batch = `${seed}-${++this.#batches}`;
    const log = isLogging(app) ? this.logOf(app) : undefined;
    return Array.from({ length: count }, (_, index) => {
      const serial = `call-${batch}-${index}`;
      const id = rest.rename?.(serial) ?? serial;
      const sentences = says?.(index) ?? usualCaller(chanceOf(`${id} says`));
      const startMs = Math.floor(from + ((to - from) * (index + chanceOf(`${id} starts`))) / count);
      const endMs = Math.max(startMs, Math.min(endsBy, startMs + lengthOf(id, sentences)));
      const exchanges = line.call(this.agent, id, sentences);
      log?.add({ id, startMs, endMs, source: 'LIVE', deployment, isVoice: true, exchanges });
      return id;
    });
  }

  /** One call with just the given signs, whatever its version would do. Returns its id. */
  record(app: App, exact: ExactCall): string {
    const { at: startMs, source = 'LIVE', isRunning = false } = exact;
    const id = exact.id ?? `${source === 'EVAL' ? 'evaluation-' : ''}${randomUUID()}`;
    const deployment = source === 'LIVE' || exact.deployment ? deploymentName(app, exact.deployment) : undefined;
    const version = exact.version ?? new Line(app, deployment, true).versionFor(id, 0);
    const whole = exactExchanges(exact, version, app.versions.get(version ?? '')?.resources ?? app);
    const usualEndMs = Math.max(startMs, Math.min(Date.now(), startMs + lengthOf(id, whole)));
    const endMs = isRunning ? undefined : exact.lengthMs === undefined ? usualEndMs : startMs + exact.lengthMs;
    const soFar = isRunning ? whole.slice(0, 1) : whole;
    if (!isLogging(app)) return id;
    this.logOf(app).add({ id, startMs, endMs, source, deployment, isVoice: true, exchanges: () => soFar });
    const call = this.logOf(app).get(id);
    if (call && isRunning) this.#unfinished.set(call, () => whole);
    return id;
  }

  /** Ends a call that was recorded as running. Only now does it show its signs. */
  hangUp(app: App, id: string): void {
    const call = this.logOf(app).get(id);
    const exchanges = call && this.#unfinished.get(call);
    if (!exchanges) throw new Error(`No call ${id} is running.`);
    Object.assign(call, { exchanges, endMs: Date.now() });
  }

  /** One turn. Returns its outputs. */
  say(app: App, id: string, { text, variables, deployment }: CallerInput): Json[] {
    const name = `${app.name}/conversations/${id}`;
    const line = new Line(app, deployment, this.staysWithVersion);
    const appVersion = line.versionFor(id, this.#sessions.get(name)?.turns ?? 0);
    const version = app.versions.get(appVersion ?? '');
    if (!version) this.#refuseAfterPatch(app);
    const session = this.#open(name);
    if (!session) return [];
    if (this.followsEdits) session.resources = undefined;
    const resources = version?.resources ?? (session.resources ??= app.servedDraft());
    const nowMs = (session.lastAtMs = Date.now());
    session.variables = { ...session.variables, ...variables };
    const last = { ...exchange(this.agent, text, session, resources), appVersion };
    const { text: answer, output } = last.turn;
    session.isOver = !!output?.endSession;
    if (isLogging(app)) {
      const known = this.logOf(app).get(id);
      const all = [...(known?.exchanges() ?? []), last];
      const latest = { deployment, endMs: nowMs, exchanges: () => all };
      if (known) Object.assign(known, latest);
      else this.logOf(app).add({ id, startMs: nowMs, source: 'LIVE', isVoice: false, ...latest });
    }
    const diagnosticInfo = turnJson(last, nowMs, {
      keepsAttributes: true,
      nestsCallbackTools: this.nestsCallbackTools,
    });
    const outputs: Json[] = [...(answer ? [{ text: answer }] : []), ...(output ? [output] : [])];
    const closing = { ...outputs.pop(), turnCompleted: true, diagnosticInfo };
    return [...outputs, closing].map((each) => ({ ...each, turnIndex: session.turns }));
  }

  /** A conversation, as GET answers it. */
  get(app: App, id: string): Json | undefined {
    const call = this.logOf(app).get(id);
    if (!call || !this.hasAppeared(call)) return undefined;
    return { ...headOf(app, call), ...servingOf(call), ...turnsOf(call, this) };
  }

  hasAppeared({ startMs }: StoredCall): boolean {
    return this.appearsAfterMs === 0 || startMs + this.appearsAfterMs <= Date.now();
  }

  logOf(app: App): CallLog {
    const log = this.#logs.get(app) ?? new CallLog();
    this.#logs.set(app, log);
    return log;
  }

  #refuseAfterPatch(app: App): void {
    if (!this.afterPatch) return;
    const patch = app.changelogs.findLast(({ resource }) => resource.startsWith(`${app.name}/agents/`));
    if (patch && Date.now() - Date.parse(patch.createTime) < this.afterPatch.ms)
      throw new ApiError(this.afterPatch.status, 'The request cannot be served.');
  }

  /** Undefined for a session that takes no more input, and says nothing. */
  #open(name: string): Session | undefined {
    const known = this.#sessions.get(name);
    const isExpired = !!known && Date.now() - known.lastAtMs > STATE_LIFE_MS;
    if (known && !isExpired && !known.isOver) return known;
    if (known && this.behaviour.spentCall === 'error')
      throw new ApiError('FAILED_PRECONDITION', 'The session has ended.');
    if (known && this.behaviour.spentCall === 'silent') return undefined;
    const fresh = { agent: ROOT_AGENT, turns: 0, variables: {}, lastAtMs: 0, isOver: false };
    this.#sessions.set(name, fresh);
    return fresh;
  }
}
