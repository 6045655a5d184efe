import { instructedAgent, ROOT_AGENT, type AgentScript, type CallState, type Resources } from './agent.js';
import type { App } from './app.js';
import type { Behaviour } from './behaviour.js';
import { ApiError, notFound } from './errors.js';
import { rootSpanOf, withoutAttributes } from './spans.js';
import { timestamp, type Json } from './wire.js';

const STATE_LIFE_MS = 30 * 60_000;

export interface Conversation extends Json {
  name: string;
  startTime: string;
  turns: { messages: Json[]; rootSpan?: Json }[];
}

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

/** The version that a deployment serves, or undefined for the draft. Of a split, the first share answers. */
function servedBy(app: App, name: string | undefined): string | undefined {
  if (!name) return undefined;
  const deployment = app.list('deployments').find((each) => each.name === name);
  if (!deployment) throw notFound(name);
  const { appVersion, experimentConfig } = deployment;
  return /"appVersion":"([^"]+)"/.exec(JSON.stringify([experimentConfig, { appVersion }]))?.[1];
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
  /** By full name. */
  readonly conversations = new Map<string, Conversation>();
  readonly #sessions = new Map<string, Session>();

  constructor(private readonly behaviour: Behaviour) {}

  /** Lets 30 idle minutes pass for every session. */
  expire(): void {
    for (const session of this.#sessions.values()) session.lastAtMs = 0;
  }

  /** A whole call, as a customer made it. Returns its address in the console. */
  call(app: App, id: string, sentences: string[], deployment?: string): string {
    for (const text of sentences)
      this.say(app, id, { text, deployment: deployment && `${app.name}/deployments/${deployment}` });
    return `https://ces.cloud.google.com/${app.name}?panel=conversation_list&id=${id}&source=LIVE`;
  }

  /** One turn. Returns its outputs. */
  say(app: App, id: string, { text, variables, deployment }: CallerInput): Json[] {
    const name = `${app.name}/conversations/${id}`;
    const appVersion = servedBy(app, deployment);
    const version = app.versions.get(appVersion ?? '');
    if (!version) this.#refuseAfterPatch(app);
    const session = this.#open(name);
    if (!session) return [];
    if (this.followsEdits) session.resources = undefined;
    const resources = version?.resources ?? (session.resources ??= app.servedDraft());
    session.turns++;
    session.lastAtMs = Date.now();
    session.variables = { ...session.variables, ...variables };
    const role = (): string => resources.get(session.agent)?.displayName ?? 'agent';
    const before = role();
    const turn = this.agent(text, session, resources);
    const { text: answer, chunks = [], output } = turn;
    const rootSpan = rootSpanOf(turn, this.nestsCallbackTools);
    session.isOver = !!output?.endSession;
    const eventTime = timestamp();
    const messages = [
      { role: 'user', eventTime, chunks: [{ text }] },
      ...chunks.map((chunk) => ({ role: before, eventTime, chunks: [chunk] })),
      ...(answer ? [{ role: role(), eventTime, chunks: [{ text: answer }] }] : []),
    ];
    const known = this.conversations.get(name) ?? { name, startTime: eventTime, source: 'LIVE', turns: [] };
    const turns = [
      ...known.turns,
      { messages, rootSpan: this.keepsAttributes ? rootSpan : withoutAttributes(rootSpan) },
    ];
    this.conversations.set(name, {
      ...known,
      deployment,
      appVersion,
      endTime: eventTime,
      turnCount: turns.length,
      turns,
    });
    const outputs: Json[] = [...(answer ? [{ text: answer }] : []), ...(output ? [output] : [])];
    const last = { ...outputs.pop(), turnCompleted: true, diagnosticInfo: { messages, rootSpan } };
    return [...outputs, last].map((each) => ({ ...each, turnIndex: session.turns }));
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
