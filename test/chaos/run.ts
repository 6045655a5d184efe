import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GoogleSandbox } from '../../src/sandbox/google/index.js';
import { SlackSandbox } from '../../src/sandbox/slack/index.js';
import { buildManifest } from '../../src/slack/manifest.js';
import { startRedis } from '../redis/server.js';
import { spoilCalls } from './call-faults.js';
import { check, countRetries, type Violation } from './check.js';
import { keepEvidence } from './evidence.js';
import { Fleet, RATE_FACTOR } from './fleet.js';
import { Person, type Conversation, type Seat } from './person.js';
import { ProcessFaults, type Timings } from './process-faults.js';
import { Random } from './random.js';
import { ScriptedArc } from './scripted-arc.js';
import { eventually, Tally, type Stage } from './stage.js';

/** Longer than the bot waits before it looks again at a write in doubt. */
const QUIET_MS = 6_000;
const PATIENCE_MS = 60_000;

export interface Plan {
  store: 'sqlite' | 'redis';
  seed: string;
  turns: number;
  people: number;
  cli: string;
}

export interface Result extends Pick<Stage, 'faults' | 'work'> {
  plan: Plan;
  turns: number;
  retries: number;
  seconds: number;
  timings: Timings;
  violations: Violation[];
  /** Where the logs are, if there is a violation. */
  evidence?: string;
}

async function openStage(): Promise<Stage> {
  const manifest = buildManifest();
  const slack = await SlackSandbox.start({
    rateLimits: RATE_FACTOR,
    retryDelaysMs: [0, 4_000, 12_000],
    scopes: manifest.oauth_config.scopes.bot,
    events: manifest.settings.event_subscriptions.bot_events,
  });
  return { slack, google: await GoogleSandbox.start(), faults: new Tally(), work: new Tally() };
}

/** Half of the people share a channel and the default app. The others each have their own. */
function seatPeople({ slack, google }: Stage, count: number): Seat[] {
  return Array.from({ length: count }, (_, index) => {
    const user = `UP${index}`;
    slack.addPerson({ id: user, name: `Person${index}` });
    if (index % 2) return { user, channel: 'CGENERAL', hasOwnApp: false };
    google.addApp(`${google.app.parent}/apps/${user.toLowerCase()}`, `App of ${user}`);
    return { user, channel: slack.addChannel(`CP${index}`).id, hasOwnApp: true };
  });
}

async function chooseApp({ slack, google }: Stage, { user, channel }: Seat): Promise<void> {
  for (const [index, place] of [channel, slack.dm(user)].entries()) {
    await slack.command(`/arc use ${google.app.parent}/apps/${user.toLowerCase()}`, { user, channel: place });
    const answers = () => [...slack.ephemerals(user), ...slack.history(channel), ...slack.history(slack.dm(user))];
    if (!(await eventually(() => answers().filter(({ text }) => text.includes('now use')).length > index, 20_000)))
      throw new Error(`${user} could not choose an app: ${answers().at(-1)?.text}`);
  }
}

/** One store's run, from the first process to the comparison. */
export async function run(plan: Plan): Promise<Result> {
  const startedAt = Date.now();
  const random = new Random(`${plan.seed}/${plan.store}`);
  const folder = await mkdtemp(join(tmpdir(), `arc-slack-chaos-${plan.store}-`));
  const stage = await openStage();
  const { slack, google } = stage;
  const seats = seatPeople(stage, plan.people);
  const arc = new ScriptedArc(stage, random.fork('arc'));
  const redis = plan.store === 'redis' ? await startRedis() : undefined;
  const fleet = new Fleet(stage, { cli: plan.cli, folder, redisUrl: redis?.url });
  const conversations: Conversation[] = [];
  let goesOn = true;

  async function keepTalking(seat: Seat, index: number): Promise<void> {
    for (let count = 0; ; count++) {
      const name = `p${index}t${count}`;
      const person = new Person(stage, seat, random.fork(name), PATIENCE_MS, name);
      conversations.push(person.conversation);
      await person.talk(() => goesOn);
      if (!goesOn) return;
    }
  }

  try {
    await fleet.start();
    await Promise.all(seats.filter((seat) => seat.hasOwnApp).map((seat) => chooseApp(stage, seat)));
    const spareCalls = spoilCalls(stage, random.fork('calls'));
    const processFaults = new ProcessFaults(stage, fleet, redis, random.fork('processes'));
    const faulting = processFaults.run(() => google.turns.length / plan.turns).finally(() => (goesOn = false));
    await Promise.all([faulting, ...seats.map(keepTalking)]);
    spareCalls();
    await eventually(() => Date.now() - slack.calls.at(-1)!.at > QUIET_MS, PATIENCE_MS);

    const mishaps = [
      ...fleet.replicas.flatMap((replica) => replica.crashes),
      ...google.errors.map(String),
      ...Array.from({ length: google.overlaps }, () => 'a request came while its session ran a turn'),
    ];
    const violations = check(stage, arc, conversations);
    violations.push(...mishaps.map((detail): Violation => ({ kind: 'crashes and overlapping turns', detail })));
    await fleet.end('SIGKILL');
    if (violations.length > 0) keepEvidence(stage, arc, violations, folder);
    else await rm(folder, { recursive: true });
    return {
      plan,
      faults: stage.faults,
      work: stage.work,
      turns: google.turns.length,
      retries: countRetries(stage, conversations),
      seconds: (Date.now() - startedAt) / 1000,
      timings: processFaults.timings,
      violations,
      evidence: violations.length > 0 ? folder : undefined,
    };
  } finally {
    if (fleet.replicas.some((replica) => replica.port)) await fleet.end('SIGKILL');
    await Promise.all([slack.close(), google.close(), redis?.stop()]);
  }
}
