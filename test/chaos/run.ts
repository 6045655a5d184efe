import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GoogleSandbox } from '../../src/sandbox/google/index.js';
import { SlackSandbox } from '../../src/sandbox/slack/index.js';
import { buildManifest } from '../../src/slack/manifest.js';
import { startRedis } from '../redis/server.js';
import { checkAccounts, editInConsole } from './accounting.js';
import { checkCallers } from './callers.js';
import { spoilCalls } from './call-faults.js';
import { check, countRetries, type Violation } from './check.js';
import { keepEvidence } from './evidence.js';
import { checkFeed, playFeed } from './feed.js';
import { Fleet } from './fleet.js';
import { APPROVALS } from './copies.js';
import { playOutages } from './outages.js';
import { askLast, talk } from './person.js';
import { ProcessFaults, type Timings } from './process-faults.js';
import { checkProduction } from './production/check.js';
import { findUntoldEnds } from './production/freeze-check.js';
import { Freezes } from './production/freezes.js';
import { EDITORS, isProduction, TEAM } from './production/team.js';
import { askProductionLast, playProduction, seatOf } from './production/thread.js';
import { Random } from './random.js';
import { isAtRest } from './releases/check.js';
import { tooFew } from './releases/coverage.js';
import { playReleases } from './releases/play.js';
import { RELEASE_CHANNEL } from './releases/record.js';
import { findCallersWords } from './rollouts/words.js';
import type { Plan } from './scenario.js';
import { ScriptedArc } from './scripted-arc.js';
import { keepSignedIn, revokeGrants } from './sign-ins.js';
import { Stage } from './stage.js';
import { unknownsOf } from './unknowns.js';
import { Visit, type Conversation, type Seat } from './visit.js';

/** Longer than the bot waits before it looks again at a write in doubt. */
const QUIET_MS = 6_000;
/** How many times a person's patience releases may go on alone, before a run fails for having too few. */
const EXTRA_PATIENCES = 2;

export interface Result extends Pick<Stage, 'plan' | 'faults' | 'work'> {
  /** Not counting the production app's. */
  turns: number;
  retries: number;
  /** Calls that went over one of Slack's limits, besides the 429s that were injected. */
  overLimit: number;
  seconds: number;
  timings: Timings;
  violations: Violation[];
  /** Where the logs are, if there is a violation. */
  evidence?: string;
}

async function openStage(plan: Plan): Promise<Stage> {
  const manifest = buildManifest({ personal: plan.personal });
  const slack = await SlackSandbox.start({
    rateLimits: plan.rateFactor,
    retryDelaysMs: [0, 4_000, 12_000],
    scopes: manifest.oauth_config.scopes.bot,
    events: manifest.settings.event_subscriptions.bot_events,
  });
  slack.addChannel(APPROVALS);
  return new Stage(plan, slack, await GoogleSandbox.start(unknownsOf(plan)));
}

/** Half of the people share a channel and the default app. The others each have their own. */
function seatPeople({ slack, google, plan }: Stage): Seat[] {
  return Array.from({ length: plan.people }, (_, index) => {
    const user = `UP${index}`;
    slack.addPerson({ id: user, name: `Person${index}` });
    if (index % 2) return { user, channel: 'CGENERAL', app: google.app.name, isAlone: false };
    const { name: app } = google.addApp(`${google.app.parent}/apps/${user.toLowerCase()}`, `App of ${user}`);
    return { user, channel: slack.addChannel(`CP${index}`).id, app, isAlone: true };
  });
}

async function chooseApp(stage: Stage, { user, channel, app }: Seat): Promise<void> {
  const { slack } = stage;
  for (const [index, place] of [channel, slack.dm(user)].entries()) {
    await slack.command(`/arc use ${app}`, { user, channel: place });
    const answers = () => [...slack.ephemerals(user), ...slack.history(channel), ...slack.history(slack.dm(user))];
    if (!(await stage.eventually(() => answers().filter(({ text }) => text.includes('now use')).length > index)))
      throw new Error(`${user} could not choose an app: ${answers().at(-1)?.text}`);
  }
}

/** The production app's turns come on top of the plan's. */
function countTurns({ google }: Stage): number {
  return google.turns.filter(({ session }) => !isProduction(session)).length;
}

/** People talk while everything goes wrong, until the plan's turns and outages are played. */
async function play(
  stage: Stage,
  seats: Seat[],
  { arc, processFaults, freezes }: { arc: ScriptedArc; processFaults: ProcessFaults; freezes: Freezes },
  random: Random,
): Promise<Conversation[]> {
  const conversations: Conversation[] = [];
  let goesOn = true;
  let releasesGoOn = true;
  let hasOutagesLeft = true;

  async function keepTalking(seat: Seat, index: number): Promise<void> {
    for (let count = 0; ; count++) {
      const name = `p${index}t${count}`;
      const visit = new Visit(stage, seat, random.fork(name), name);
      conversations.push(visit.conversation);
      await talk(visit, () => goesOn);
      if (!goesOn) return;
    }
  }

  const spareCalls = spoilCalls(stage, random.fork('calls'));
  const progress = () => Math.min(countTurns(stage) / stage.plan.turns, hasOutagesLeft ? 0.99 : 1);
  const releasing = playReleases(
    stage,
    random.fork('releases'),
    () => releasesGoOn,
    () => !goesOn,
  );
  const [ofProduction] = await Promise.all([
    playProduction(stage, arc, random.fork('production'), () => goesOn),
    freezes.play(() => goesOn),
    playOutages(stage, random.fork('outages')).finally(() => (hasOutagesLeft = false)),
    processFaults.run(progress).finally(() => (goesOn = false)),
    editInConsole(stage, random.fork('console'), () => goesOn),
    revokeGrants(stage, random.fork('grants'), () => goesOn),
    playFeed(stage, random.fork('feed'), () => goesOn),
    ...seats.map(keepTalking),
  ]);
  // Freezes and outages leave releases little time, so they go on until there is enough to judge.
  const aloneFrom = Date.now();
  const killing = processFaults.killAtMove(() => releasesGoOn);
  await stage.eventually(() => tooFew(stage).length === 0, EXTRA_PATIENCES * stage.plan.patienceMs);
  releasesGoOn = false;
  await Promise.all([releasing, killing]);
  stage.work.set('releases: seconds on their own', Math.round((Date.now() - aloneFrom) / 1000));
  spareCalls();
  await stage.eventually(() => isAtRest(stage));
  const last = new Visit(stage, seats[1], random.fork('last'), 'last');
  const [lastOfProduction] = await Promise.all([
    askProductionLast(stage, random.fork('production/last')),
    askLast(last),
    freezes.lookAgain(),
  ]);
  return [...conversations, last.conversation, ...ofProduction, ...lastOfProduction];
}

/** One store's run, from the first process to the comparison. */
export async function run(plan: Plan): Promise<Result> {
  const startedAt = Date.now();
  const random = new Random(`${plan.seed}/${plan.store}`);
  const folder = await mkdtemp(join(tmpdir(), `arc-slack-chaos-${plan.name}-${plan.store}-`));
  const stage = await openStage(plan);
  const { slack, google, faults, work } = stage;
  const seats = seatPeople(stage);
  stage.colleagues.push(...seats.filter((seat) => !seat.isAlone).map(({ user }) => user));
  const arc = new ScriptedArc(stage, random.fork('arc'));
  // Its files lie with the logs, in plain bytes, to be searched for callers' words.
  const redis = plan.store === 'redis' ? await startRedis(['--dir', folder, '--rdbcompression', 'no']) : undefined;
  const fleet = new Fleet(stage, { folder, redisUrl: redis?.url });
  let isOver = false;

  try {
    await fleet.start();
    const choosers = [
      ...seats.filter((seat) => seat.isAlone),
      seatOf(EDITORS[0]),
      { ...seatOf(EDITORS[1]), channel: RELEASE_CHANNEL },
    ];
    await Promise.all(choosers.map((seat) => chooseApp(stage, seat)));
    const processFaults = new ProcessFaults(stage, fleet, redis, random.fork('processes'));
    const freezes = new Freezes(stage, random.fork('freezes'));
    const people = [...seats.map(({ user }) => user), ...(stage.plays('production') ? TEAM : [])];
    const signing = (plan.personal ? people : []).map((user) =>
      keepSignedIn(stage, fleet, user, random.fork(`sign-in/${user}`), () => !isOver),
    );
    const conversations = await play(stage, seats, { arc, processFaults, freezes }, random);

    const audit = () => fleet.replicas.flatMap((replica) => replica.audit);
    const accounts = () => (stage.plays('rival-changes') ? [...checkAccounts(stage, arc, conversations, audit())] : []);
    if (plan.personal) await stage.eventually(() => stage.signedIn.size === people.length);
    // A change may be accounted for late.
    await stage.eventually(() => accounts().every(({ kind }) => kind !== 'changes not accounted for once'));
    await stage.eventually(() => checkFeed(stage, arc).next().done);
    await stage.eventually(() => isAtRest(stage));
    await stage.eventually(() => findUntoldEnds(stage).next().done);
    // Where a budget is spent, the bot is silent until Slack's rolling minute has room again.
    const quietMs = QUIET_MS + (plan.rateFactor === 1 ? 60_000 : 0);
    await stage.eventually(() => Date.now() - slack.calls.at(-1)!.at > quietMs);
    isOver = true;
    await Promise.all(signing);

    const mishaps = [
      ...fleet.replicas.flatMap((replica) => replica.crashes),
      ...google.errors.map(String),
      ...Array.from({ length: google.overlaps }, () => 'a request came while its session ran a turn'),
    ];
    const violations = [
      ...check(stage, arc, conversations),
      ...accounts(),
      ...checkFeed(stage, arc),
      ...checkCallers(stage, arc, conversations, seats),
      ...checkProduction(stage, conversations),
      ...freezes.findings,
    ];
    violations.push(...mishaps.map((detail): Violation => ({ kind: 'crashes and overlapping turns', detail })));
    await fleet.end('SIGKILL');
    violations.push(...findCallersWords(stage, folder));
    await redis?.stop();
    if (violations.length > 0) keepEvidence(stage, arc, violations, folder);
    else await rm(folder, { recursive: true });
    for (const { outcome, entries = [] } of audit()) for (const _ of entries) work.add(`changes audited as ${outcome}`);
    return {
      plan,
      faults,
      work,
      turns: countTurns(stage),
      retries: countRetries(stage, conversations),
      overLimit: slack.calls.filter(({ outcome }) => outcome === 'ratelimited').length - faults.of('Slack calls: 429'),
      seconds: (Date.now() - startedAt) / 1000,
      timings: processFaults.timings,
      violations,
      evidence: violations.length > 0 ? folder : undefined,
    };
  } finally {
    isOver = true;
    if (fleet.replicas.some((replica) => replica.port)) await fleet.end('SIGKILL');
    await Promise.all([slack.close(), google.close(), redis?.stop()]);
  }
}
