// Loaded into each process before the bot, to make its long waits pass CHAOS_SPEED times faster.
import { pathToFileURL } from 'node:url';

/** These are measured against the network's delays, Slack's limits, people or a paused process, which keep their real length. */
const REAL = new Set([
  'changelogGapMs',
  'doubtMs',
  'editGapMs',
  'firstSignMs',
  'lingerMs',
  'lockCallMs',
  'placeholderMs',
  'pongMs',
  'recheckMs',
  'optionalReadMs',
  'saveWaitMs',
  'signInLinkMs',
  'signInWaitMs',
  'silenceMs',
  'socketOverlapMs',
  'streamAgeMs',
  'suggestionsMs',
]);

const { TIMING } = await import(new URL('process/timing.js', pathToFileURL(process.argv[1])).href);
for (const name of Object.keys(TIMING)) {
  if (!REAL.has(name)) TIMING[name] = Math.ceil(TIMING[name] / Number(process.env.CHAOS_SPEED));
}

// A run's calls are over as they begin, and its rollouts last seconds at any speed.
TIMING.callSettleMs = 1_000;
TIMING.rolloutLookMs = Math.min(TIMING.rolloutLookMs, 4_000);
