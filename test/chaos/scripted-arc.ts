import type { Call, Turn, TurnRecord } from '../../src/sandbox/google/index.js';
import { isRequest } from './call-faults.js';
import { isProduction } from './production/team.js';
import type { Random } from './random.js';
import type { Stage } from './stage.js';

/** The share of turns whose stream meets each fault. */
export const STREAM_RATES = { handoffs: 0.08, rewinds: 0.08, 'cut streams': 0.08, 'stream errors': 0.02 };

export type Topic =
  | 'plain'
  | 'long'
  | 'slow'
  | 'artifact'
  | 'suggest'
  | 'change'
  | 'deploy'
  | 'ship'
  | 'evaluate'
  | 'unasked'
  | 'endless';

/** One turn, as Arc played it. */
export interface Played {
  key: string;
  record: TurnRecord;
  /** The answer's first line, which no other answer has. */
  heading: string;
  /** What the text was before a rewind. */
  drafts: string[];
  file?: { name: string; content: string };
  /** What it did to the app. */
  change?: 'edit' | 'release';
  /** The id of the card that it raised. */
  card?: string;
}

/** Mostly the same one, so that turns at the same time are hard to tell apart. */
const CHANGED = ['agents/disputes', 'agents/disputes', 'agents/lost-cards'];

const WORDS = 'agent card caller dispute greeting guardrail café 返金 route tool verify 🙂'.split(' ');

/** A message is `<topic> <tag>`, after any background. The tag also names what follows from it. */
function parse(message: string): { topic: Topic; tag: string } {
  const [topic, tag] = message.split('\n').at(-1)!.split(' ');
  return { topic: topic as Topic, tag };
}

function paragraphs(random: Random, count: number): string[] {
  const sentence = (): string => random.shuffled(WORDS).join(' ');
  return Array.from({ length: count }, (_, index) => {
    if (index % 7 === 2) return `\`\`\`py\nif a < ${index} and b & c:\n    say("<@U1> ${sentence()}")\n\`\`\``;
    if (index % 7 === 4) return `- **${index}** ${sentence()}\n- ${sentence()}`;
    return Array.from({ length: 6 }, (__, line) => `Line ${index}.${line} ${sentence()}.`).join('\n');
  });
}

/** Undefined if the app is locked, or the turn is over. */
function change(turn: Turn, key: string, topic: Topic, random: Random): Played['change'] {
  if (topic === 'ship' || turn.answer?.card.tool === 'update_deployment')
    return turn.deploy('phone-line', `Release of ${key}`) ? 'release' : undefined;
  return turn.change(random.shuffled(CHANGED)[0], { instruction: `As asked in ${key}.` }) ? 'edit' : undefined;
}

/** Plays Arc, and keeps what it was sent and what it produced. */
export class ScriptedArc {
  readonly played: Played[] = [];
  /** The request that began each evaluation run, by its operation. */
  readonly operationTags = new Map<string, string>();
  readonly #counted: Call[] = [];

  constructor(
    private readonly stage: Stage,
    private readonly random: Random,
  ) {
    stage.google.script = (turn) => {
      stage.running.add(turn);
      return this.#play(turn).finally(() => stage.running.delete(turn));
    };
    stage.google.on('call', (call) => this.#count(call));
  }

  #keyOf(message: string, cardId?: string, operation?: string): string {
    if (operation) return `${this.operationTags.get(operation)}-result`;
    return cardId ?? parse(message).tag;
  }

  /** The request that a call carries. */
  keyOf({ body }: Call): string {
    const { message = '', confirmationResponse: answer, operationCompletedEvent: result } = body as any;
    return this.#keyOf(message, answer?.confirmationId, result?.operationName);
  }

  /** How many of its counted arrivals were turned away for their token, and so did nothing. */
  rejections(key: string): number {
    return this.#counted.filter((call) => call.httpStatus === 401 && this.keyOf(call) === key).length;
  }

  #count(call: Call): void {
    // A 401 or a 429 says that nothing was done, so such a call may be made again.
    if (/UNAUTHENTICATED|RESOURCE_EXHAUSTED/.test(this.stage.googleOutage?.error ?? '')) return;
    if (call.method === 'versions.restore' && !isProduction(call.name))
      this.stage.restores.add(call.name.split('/versions/')[0]);
    if (!isRequest(call)) return;
    this.#counted.push(call);
    this.stage.arrivals.add(this.keyOf(call));
  }

  async #play(turn: Turn): Promise<void> {
    const { answer, operationResult } = turn;
    const key = this.#keyOf(turn.message, answer?.confirmationId, operationResult?.operationName);
    const words = operationResult ? undefined : answer ? answer.answerText : turn.message;
    const topic = words ? parse(words).topic : 'plain';
    // A request that the person repeats must not be bound to meet the same fault.
    const random = this.random.fork(`${key}/${this.stage.arrivals.of(key)}`);
    // Its person ends only the turn that they saw begin, and not one that a Retry began.
    const isEndless = topic === 'endless' && !this.played.some((each) => each.key === key);
    const heading = `Answer ${this.played.length} to ${key}`;
    const played: Played = { key, record: turn.session.latest!.record, heading, drafts: [] };
    this.played.push(played);

    turn.think('Reading the app');
    await turn.sleep(random.between(0, 300));
    turn.tool('list_agents');
    if (answer?.confirmed || topic === 'unasked' || topic === 'ship') played.change = change(turn, key, topic, random);
    turn.text(heading);
    const text = paragraphs(random, topic === 'long' ? random.between(35, 80) : random.between(1, 6))
      .map((paragraph) => `\n\n${paragraph}`)
      .join('');
    const points = Array.from(text);
    const cutAt = random.between(0, points.length);
    const pace = { size: Math.ceil(points.length / 12), pauseMs: topic === 'slow' ? 400 : random.between(10, 150) };
    await turn.stream(points.slice(0, cutAt).join(''), pace);
    await this.#trouble(turn, played, random);
    await turn.stream(points.slice(cutAt).join(''), pace);

    // It ends when its person takes it off the list or has left, or by a cancel.
    const { running, unacknowledged } = this.stage;
    for (let line = 0; isEndless && running.has(turn) && !unacknowledged.has(key); line++) {
      turn.text(`${line === 0 ? '\n' : ''}\nStill at it, ${line}.`);
      await turn.sleep(400);
    }
    if (topic === 'artifact') {
      played.file = { name: `${heading.replaceAll(' ', '-')}.md`, content: paragraphs(random, 5).join('\n\n') };
      turn.artifact(played.file.name, played.file.content, { via: random.chance(0.5) ? 'both' : 'storage' });
    }
    if (topic === 'suggest') turn.suggest(`plain ${key}-next`);
    // On the production app, an approval sometimes leads to a further card.
    const mayAskAgain = answer?.confirmed && isProduction(turn.app.name) && !key.endsWith('-card-card');
    const asksAgain = mayAskAgain && random.chance(0.15);
    if (topic === 'change' || topic === 'deploy' || asksAgain) this.#raiseCard(turn, played, topic);
    if (topic === 'evaluate') this.operationTags.set((await turn.runEvaluations({ stepMs: 150 })).name, key);
  }

  #raiseCard(turn: Turn, played: Played, topic: Topic): void {
    const id = `${played.key}-card`;
    played.card = id;
    this.stage.cards.set(id, played.record);
    turn.card({
      tool: topic === 'deploy' ? 'update_deployment' : 'update_agent',
      confirmationId: id,
      context: isProduction(turn.app.name) ? `Card ${id}.` : undefined,
    });
  }

  async #trouble(turn: Turn, played: Played, random: Random): Promise<void> {
    const kind = random.draw(STREAM_RATES);
    if (kind) this.stage.faults.add(kind);
    if (kind === 'handoffs') await turn.handoff();
    if (kind === 'cut streams') turn.cut({ cleanly: random.chance(0.5) });
    if (kind === 'stream errors') turn.abort('UNAVAILABLE', 'The backend went away.', { carryOn: true });
    if (kind !== 'rewinds') return;
    const mark = turn.mark();
    // Sometimes enough for a further message, which then has to go again.
    turn.text(' and words that are taken back\n'.repeat(random.chance(0.25) ? 450 : 3));
    played.drafts.push(played.record.text);
    await turn.sleep(random.between(100, 1_300));
    await turn.rewind(mark);
  }
}
