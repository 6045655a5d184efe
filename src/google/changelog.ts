import { z } from 'zod';
import { deployment } from './deployments.js';
import { unreadable } from './error.js';
import { anyJson, count, flag, list, looseText, text, time } from './json.js';
import type { Page } from './pages.js';
import { message, surveyedAs, whole } from './survey.js';

// An entry stays in the changelog for good, so one that failed its page would stop the app's ledger for good. Instead,
// each fact that cannot be read becomes one that claims nothing. At worst that leaves an edit by an unknown author.

const UNREAD = '(could not be read)';
/** More in a row are no odd entries, but a change of Google's. */
const MOST_UNNUMBERED = 3;

/** A resource of any type, with the fields that the bot reads from one. Null if they cannot be read. */
const body = whole(z.object({ ...deployment.shape, locked: flag }));
const bodyOrNull = surveyedAs(body.nullable().catch(null), () => body).optional();

export const changelogFields = message(
  {
    author: looseText,
    displayName: looseText,
    description: looseText,
    resource: text.catch(UNREAD),
    resourceType: looseText,
    action: looseText,
    originalResource: bodyOrNull,
    newResource: bodyOrNull,
    dependentResources: list(anyJson).catch(() => [{ displayName: UNREAD }]),
    createTime: time.catch(''),
    sequenceNumber: count.catch(NaN),
  },
  'name',
);

export interface Changelog extends Omit<z.output<typeof changelogFields>, 'originalResource' | 'newResource'> {
  originalResource?: unknown;
  newResource?: unknown;
}

export const changelog: z.ZodType<Changelog> = changelogFields
  .catch(() => ({ ...changelogFields.parse({}), resource: UNREAD, sequenceNumber: NaN }))
  .transform((entry) => {
    const { originalResource: before, newResource: after, ...bare } = entry;
    // One body alone would read as a creation or a deletion.
    return before === null || after === null ? bare : entry;
  });

const isUnnumbered = (entry: Changelog | undefined): boolean => Number.isNaN(entry?.sequenceNumber);

/** Numbers rise, so the one after the next older entry's is free, and is the same at every read. */
function withNumbers(entries: Changelog[]): Changelog[] {
  const taken = new Set(entries.map((entry) => entry.sequenceNumber));
  let [last, run] = [0, 0];
  const oldestFirst = entries.toReversed().map((entry) => {
    run = isUnnumbered(entry) ? run + 1 : 0;
    if (run > MOST_UNNUMBERED) throw unreadable('refused');
    if (run === 0) last = entry.sequenceNumber;
    else while (taken.has(++last));
    taken.add(last);
    return { ...entry, sequenceNumber: last };
  });
  return oldestFirst.toReversed();
}

/** Gives a number to each entry whose own cannot be read. A page that ends with one is joined to the next. */
export async function* numberedPages(pages: AsyncIterable<Page<Changelog>>): AsyncGenerator<Page<Changelog>, void> {
  let held: Changelog[] = [];
  for await (const page of pages) {
    const entries = [...held, ...page.items];
    const items = entries.some(isUnnumbered) ? withNumbers(entries) : entries;
    held = page.next && isUnnumbered(entries.at(-1)) ? entries : [];
    if (held.length === 0) yield { items, next: page.next };
  }
}
