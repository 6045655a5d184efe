import type { AppRules } from '../../../access/rules.js';
import { ChangeFeed } from '../../../google/change-feed.js';
import type { GoogleClock } from '../../../google/clock.js';
import type { Google } from '../../../google/connect.js';
import { faultOf, GoogleError } from '../../../google/error.js';
import { isPushedFromGit } from '../../../google/git.js';
import { sessionName } from '../../../google/names.js';
import { TIMING, type Timing } from '../../../process/timing.js';
import { oneLine } from '../../../ui/blocks.js';
import type { Config } from '../../config.js';
import { check, messageOf, type Finding } from '../finding.js';
import { chooseApp } from './choose.js';
import { cleanUp } from './clean-up.js';
import { Halt, type Run } from './run.js';
import { steps } from './steps.js';
import { PROCESS_TERMINAL, type Terminal } from './terminal.js';
import { adviceFor, ALL_ASSUMPTIONS, REPORT, untried } from './verdict.js';

const MOST_TITLE_CHARS = 80;

interface Options {
  /** As it was typed. Without it, the first app that may be rehearsed on. */
  app?: string;
  clock: GoogleClock;
  terminal?: Terminal;
  timing?: Timing;
}

async function questionFor(google: Google, config: Config, { name }: AppRules, signal: AbortSignal): Promise<string> {
  const [{ displayName }, { metadata }] = await Promise.all([
    google.studio.describe(name, signal),
    google.lock.read(name, signal),
  ]);
  const lines = [
    '',
    `The rehearsal writes to ${displayName ? `${oneLine(displayName, MOST_TITLE_CHARS)} (${name})` : name}.`,
    config.apps.length > 1 && 'To use another app, answer no and give --writes APP.',
    '  1. Arc adds a word to the app’s description, with a version saved before and after.',
    '  2. An Undo restores the whole draft to the first version.',
    '  3. The app is locked, an edit and a restore are tried, and it is unlocked.',
    'It takes a few minutes, in which nobody should edit the app. Then it removes the word and its versions.',
    'The changelog keeps its entries, and a feed reports them as made outside Slack.',
    isPushedFromGit(metadata) &&
      'The app is pushed from Git: those entries may hold up the next push until `cxas pull`.',
    config.ARC_IDENTITY === 'personal' && 'All of this is done under GOOGLE_ACCESS_TOKEN’s account.',
    'Go ahead? [y/N] ',
  ];
  return lines.filter((line) => line !== false).join('\n');
}

function stopped(error: unknown, app: string, stop?: AbortSignal): Finding {
  const text = (why: string): string => `The rehearsal stopped: ${why}`;
  if (error instanceof Halt) return check('writes.stopped', 'halt').fail(text(error.message), error.fix);
  if (stop?.aborted)
    return check('writes.stopped', 'interrupt').fail(text('it was interrupted'), 'Run it again for the rest.');
  const { fail } = check('writes.stopped', 'error');
  if (!(error instanceof GoogleError)) return fail(text(messageOf(error)), REPORT);
  const { status } = faultOf(error);
  return fail(text(`a call to Google failed (${status})`), adviceFor(error, app), status);
}

/** One finding for each assumption, however far the steps got. */
async function* verdicts(run: Run): AsyncGenerator<Finding> {
  const judged = new Set<string | undefined>();
  try {
    for await (const finding of steps(run)) {
      judged.add(finding.subject);
      yield finding;
    }
  } catch (error) {
    yield stopped(error, run.app, run.stop);
  }
  for (const what of ALL_ASSUMPTIONS) if (!judged.has(what)) yield untried(what);
}

/** `doctor --writes`. Read it to its end: the clean-up comes last. */
export async function* rehearse(google: Google, config: Config, options: Options): AsyncGenerator<Finding> {
  const { clock, terminal = PROCESS_TERMINAL, timing = TIMING } = options;
  const [stopping, quitting] = [new AbortController(), new AbortController()];
  const reach = { google, config, clock, signal: quitting.signal };
  const rules = await chooseApp(reach, options.app);
  if ('level' in rules) return yield rules;
  const { name: app } = rules;
  const question = await questionFor(google, config, rules, reach.signal).catch((error: unknown) =>
    stopped(error, app),
  );
  if (typeof question !== 'string') return yield question;
  if (!/^y(es)?$/i.test((await terminal.ask(question)).trim()))
    return yield check('writes.declined').aside('The answer was not yes, so nothing was written');

  const word = `arc-slack-rehearsal-${crypto.randomUUID().slice(0, 8)}`;
  const run: Run = {
    ...reach,
    timing,
    rules,
    app,
    word,
    changes: new ChangeFeed(google.studio, timing.changelogGapMs, reach.signal),
    session: sessionName(app, word),
    description: '',
    mark: 0,
    identities: [],
    stop: stopping.signal,
    traces: { saved: new Set(), states: [], keys: [] },
  };
  const stopListening = terminal.onInterrupt(() => {
    if (stopping.signal.aborted) return quitting.abort();
    terminal.say('\nStopping, and cleaning up. A second Ctrl+C gives that up, and lists what may be left.');
    return stopping.abort();
  });
  try {
    yield* verdicts(run);
    return yield* cleanUp(run);
  } finally {
    stopListening();
  }
}
