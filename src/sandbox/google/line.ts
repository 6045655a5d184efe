import type { AgentScript, Resources } from './agent-script.js';
import { ROOT_AGENT } from './agent.js';
import type { App } from './app.js';
import { byPercent, chanceOf } from './chance.js';
import { exchange, type Exchange, type Source } from './conversation.js';
import { draftOf } from './deployments.js';
import { notFound } from './errors.js';
import { servedBy, type Share } from './served.js';
import { withSigns, type Sign } from './signs.js';

export interface Traffic {
  count: number;
  /** When the calls begin, evenly spread. `to` is now by default, and `from` is `to`. */
  from?: number;
  to?: number;
  /** An id. By default the app's first deployment, or the draft if it has none. */
  deployment?: string;
  /** By default the usual callers. */
  says?: (index: number) => string[];
  seed?: number;
  /** Makes a call's id from its serial one, which is like `call-0-1-42`. */
  rename?: (id: string) => string;
  /** No call ends later than this: by default now. */
  endsBy?: number;
}

export interface ExactCall {
  id?: string;
  at: number;
  lengthMs?: number;
  /** An id. For a live call, by default the app's first deployment. */
  deployment?: string;
  /** A full name. By default what the deployment serves. */
  version?: string;
  /** They show in the last turn. */
  signs?: Sign[];
  /** Display names: `lock_card` and `Lost Cards` by default. */
  tool?: string;
  agent?: string;
  says?: string[];
  source?: Source;
  /** It has no `endTime`, and only its first turn, until `hangUp`. */
  isRunning?: boolean;
}

export function lengthOf(id: string, turns: readonly unknown[]): number {
  return Math.round(turns.length * (9 + 12 * chanceOf(`${id} lasts`))) * 1000;
}

export function exactExchanges(exact: ExactCall, appVersion: string | undefined, resources: Resources): Exchange[] {
  const { says = ['Hello', 'I have lost my card'], signs = [], tool = 'lock_card', agent = 'Lost Cards' } = exact;
  return says.map((said, index) => {
    const turn = withSigns({ text: 'How can I help?' }, index === says.length - 1 ? signs : [], tool, resources);
    return { said, turn, roles: [agent, agent], appVersion };
  });
}

/** What a deployment's callers reach at this moment. Without a deployment they reach the draft. */
export class Line {
  readonly #shares: Share[] = [];
  readonly #calls = new Map<string, () => Exchange[]>();
  #draft: Resources | undefined;

  constructor(
    private readonly app: App,
    deployment: string | undefined,
    private readonly staysWithVersion: boolean,
  ) {
    if (!deployment) return;
    const resource = app.list('deployments').find(({ name }) => name === deployment);
    if (!resource) throw notFound(deployment);
    this.#shares = servedBy(resource);
  }

  versionFor(id: string, turn: number): string | undefined {
    const version = byPercent(this.#shares, chanceOf(`${id} reaches ${this.staysWithVersion ? 0 : turn}`))?.version;
    return version === 'draft' ? draftOf(this.app) : version;
  }

  /** A whole call. It is played when first read, and once for all who say the same to the same version. */
  call(agent: AgentScript, id: string, sentences: string[]): () => Exchange[] {
    const versions = (this.staysWithVersion ? [0] : [...sentences.keys()]).map((turn) => this.versionFor(id, turn));
    const key = [...versions, ...sentences].join('\n');
    const known = this.#calls.get(key);
    if (known) return known;
    const turns = sentences.map((said, index) => {
      const appVersion = versions[index] ?? versions[0];
      const resources = this.app.versions.get(appVersion ?? '')?.resources ?? (this.#draft ??= this.app.servedDraft());
      return { said, appVersion, resources };
    });
    let played: Exchange[] | undefined;
    const exchanges = (): Exchange[] => (played ??= play(agent, turns));
    this.#calls.set(key, exchanges);
    return exchanges;
  }
}

function play(agent: AgentScript, turns: { said: string; appVersion?: string; resources: Resources }[]): Exchange[] {
  const state = { agent: ROOT_AGENT, turns: 0, variables: {} };
  const exchanges: Exchange[] = [];
  for (const { said, appVersion, resources } of turns) {
    if (exchanges.at(-1)?.turn.output?.endSession) break;
    exchanges.push({ ...exchange(agent, said, state, resources), appVersion });
  }
  return exchanges;
}
