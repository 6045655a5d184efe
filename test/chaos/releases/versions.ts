import type { Violation } from '../check.js';
import type { Stage } from '../stage.js';
import { DEPLOYMENTS } from './record.js';
import { isCalled, movesOf, timeOf, type Move } from './truth.js';

const KEPT = 10;

/** Why a deployment with these moves still needs a version, if it does. */
function needOf(moves: Move[], version: string): string | undefined {
  const serves = ({ after }: Move): boolean => after.some((share) => share.version === version);
  if (serves(moves.at(-1)!)) return 'served it';
  // The bot may never learn of a move in the console, so this counts from its own.
  const index = moves.findLastIndex((move) => move.isBots && serves(move));
  const since = new Set(moves.slice(index).flatMap(({ after }) => after.map((share) => share.version)));
  return index >= 0 && since.size <= KEPT ? 'had it among its last ten' : undefined;
}

/** Only the bot deletes versions in a run. */
export function* findLostVersions({ production: { app }, releases, work }: Stage): Generator<Violation> {
  const kind = 'needed versions tidied';
  for (const { entry, version } of app.history) {
    if (!version || entry.action !== 'Delete') continue;
    work.add('releases: versions tidied');
    const atMs = Date.parse(entry.createTime);
    for (const name of Object.values(DEPLOYMENTS)) {
      const moves = movesOf(app).filter((move) => move.deployment === name && move.atMs <= atMs);
      const need = needOf(moves, version.name);
      if (need) yield { kind, detail: `${version.displayName} went at ${timeOf(atMs)}, and ${name} ${need}` };
    }
  }
  // A request's message is closed later than the request, so it is judged by how it ends.
  for (const request of releases.requests) {
    const { to, message } = request.latest;
    const isGone = ![...app.versions.keys()].some((name) => isCalled(app, name, to));
    if (message.text.includes('Its version has been deleted') || (isGone && request.state === 'open'))
      yield { kind, detail: `${String(request)} waited for its version` };
  }
}
