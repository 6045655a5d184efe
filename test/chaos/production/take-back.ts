import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from '../../../src/sandbox/google/index.js';
import type { SeenMessage } from '../../../src/sandbox/slack/index.js';
import { wasTurnedAway } from '../call-faults.js';
import type { Violation } from '../check.js';
import { NOT_CARRIED_OUT, offers, pagesUnder, trimmings } from '../reading.js';
import { whileSignedIn } from '../sign-ins.js';
import type { Stage } from '../stage.js';
import type { Visit } from '../visit.js';
import { insist, press } from './pressing.js';
import { EDITORS, isProduction } from './team.js';

interface Way {
  /** The buttons on the receipt and on the preview. */
  opens: string;
  confirms: string;
  method: Call['method'];
  /** What the bot reads between the confirmation and the write. */
  reads: Call['method'][];
}

const WAYS: Way[] = [
  { opens: 'Undo', confirms: 'Restore', method: 'versions.restore', reads: ['versions.get', 'changelogs.list'] },
  { opens: 'Roll back', confirms: 'Roll back', method: 'deployments.patch', reads: ['deployments.get'] },
];

/** The bot may rightly refuse for good, as when another thread has changed the app since. */
const MOST_TRIES = 3;

/** An editor takes back what a receipt shows, by Undo or by Roll back. */
export async function takeBack(visit: Visit, receipt: SeenMessage): Promise<void> {
  const { stage, random } = visit;
  const { slack, production } = stage;
  const way = WAYS.find(({ opens }) => offers(receipt, opens));
  if (!way) return;
  const [user] = random.shuffled(EDITORS);
  // One who confirms only while the app is open can be overtaken by the next freeze.
  const sitsOutFreezes = random.chance(0.7);
  const since = visit.latest();
  // An outdated preview is followed by a new one.
  const latest = () => pagesUnder(new RegExp(`^### ${way.opens}`), visit.messages(since)).at(-1);
  const wayOn = (preview: SeenMessage) => [way.confirms, 'Retry'].find((label) => offers(preview, label));

  async function open(): Promise<SeenMessage | undefined> {
    if (!latest()) await press(visit, user, () => visit.click(receipt, way!.opens, user), latest);
    return latest();
  }

  async function confirm({ method, reads }: Way): Promise<SeenMessage | undefined> {
    while (sitsOutFreezes && production.mayBeFrozen) await sleep(100);
    const preview = latest()!;
    const label = wayOn(preview);
    if (label) {
      if (method === 'deployments.patch') stage.releases.noteConsent(user, preview);
      else production.confirmations.push({ preview, user, atMs: Date.now() });
      production.beforeWrite(reads);
      const hasMovedOn = () => trimmings(slack.message(preview)!) !== trimmings(preview);
      await press(visit, user, () => visit.click(preview, label, user), hasMovedOn);
    }
    const result = await visit.expect(`the outcome of ${way!.opens}`, () => {
      const shown = latest()!;
      return trimmings(shown).includes('⏳') ? undefined : shown;
    });
    return wayOn(result) || trimmings(result).includes('A new preview follows') ? undefined : result;
  }

  await whileSignedIn(stage, user, async () => {
    if (await insist(visit, MOST_TRIES, open)) await insist(visit, MOST_TRIES, () => confirm(way));
  });
}

/** A preview is good for one restore, and for none if it says that nothing was done. */
export function* checkRestores({ google, slack, production }: Stage): Generator<Violation> {
  const sent = google.calls.filter(
    (it) => it.method === 'versions.restore' && isProduction(it.name) && !wasTurnedAway(it),
  );
  const previews = new Map(production.confirmations.map(({ preview }) => [preview.ts, slack.message(preview)!]));
  const owed = [...previews.values()].filter((it) => offers(it, 'Cancel') || !NOT_CARRIED_OUT.test(trimmings(it)));
  const times = sent.map(({ atMs }) => new Date(atMs).toISOString()).join(', ');
  if (sent.length > owed.length)
    yield { kind: 'restores and moves sent twice', detail: `restores came at ${times}, for ${owed.length} Undos` };
}
