import { isOwnVersion, VERSION_LIMITS } from '../../google/own-versions.js';
import type { Studio } from '../../google/studio.js';
import { check, type Finding } from './finding.js';

// A list that cannot be read has its finding among the permissions, so these checks pass over it.

/** Receipts take the first page to hold the newest entries, and their numbers to rise with time. */
export async function* checkChangelogOrder(studio: Studio, app: string): AsyncGenerator<Finding> {
  const { ok, aside, fail } = check('app.changelog');
  const pages = studio.changelogPages(app, {}, { fields: ['sequenceNumber'] });
  const page = (await pages.next().catch(() => undefined))?.value;
  if (!page) return;
  const numbers = page.items.map((entry) => entry.sequenceNumber);
  const [first = 0, last = 0] = [numbers[0], numbers.at(-1)];
  const fix = 'Receipts and Undo would miss changes. Set ARC_RESTORE_POINTS=off, and please report this.';
  if (numbers.includes(0)) yield fail("The changelog's entries have no sequence numbers", fix);
  else if (numbers.length < 2)
    yield aside('The changelog has too few entries to check its order; run doctor again after two changes');
  else
    yield first > last
      ? ok('The changelog comes newest first', 'changelog')
      : fail('The changelog does not come newest first', fix);
}

export async function* checkVersionRoom(studio: Studio, app: string): AsyncGenerator<Finding> {
  const { ok, aside, note, fail } = check('app.versions');
  const versions = await studio.versions(app).catch(() => undefined);
  if (!versions) return;
  const { most, full, tidy } = VERSION_LIMITS;
  const own = versions.filter(isOwnVersion).length;
  const others = versions.length - own;
  const text = `Versions: ${versions.length} of ${most}, ${own} of them the bot's restore points`;
  const byHand = 'Delete versions that you no longer need in the console.';
  if (others >= full)
    yield fail(text, `With ${full} or more the bot saves no restore point, so there is no Undo. ${byHand}`);
  else if (others >= tidy) yield note(text, `With over ${tidy} the bot keeps only its newest restore point. ${byHand}`);
  else if (versions.length <= tidy) yield ok(text, `${versions.length} of ${most} versions`);
  else {
    const soon = `After the next request the bot deletes its oldest ones, down to ${tidy} versions.`;
    yield versions.length >= full ? note(text, `${soon} Until then there is no Undo. ${byHand}`) : aside(text, soon);
  }
}
