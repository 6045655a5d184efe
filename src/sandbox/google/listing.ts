import { invalid } from './errors.js';

type Fields<T> = Record<string, (item: T) => string>;

export interface Listing<T> {
  /** Oldest first. */
  items: readonly T[];
  /** What a filter may name. */
  filters: Fields<T>;
  /** What `orderBy` may name besides `create_time`. */
  orders?: Fields<T>;
  /** Times sort this way, whatever `orderBy` says. */
  direction?: 'oldestFirst' | 'newestFirst';
  /** ` asc` and ` desc` in `orderBy` are invalid. */
  refusesDirection?: boolean;
  visible?: (item: T) => boolean;
}

const COMPARISONS: Record<string, (a: string | number, b: string | number) => boolean> = {
  '=': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  ':': (a, b) => String(a).includes(String(b)),
};

function parseTerm<T>(term: string, fields: Fields<T>): (item: T) => boolean {
  const [, name = '', operator = '', quoted, bare] =
    /^\(?\s*(\w+)\s*(>=|<=|!=|[=<>:])\s*(?:"([^"]*)"|([\w.-]+))\s*\)?$/.exec(term.trim()) ?? [];
  const read = Object.hasOwn(fields, name) ? fields[name] : undefined;
  const compare = COMPARISONS[operator];
  const convert = name.endsWith('_time') ? Date.parse : String;
  const wanted = convert(quoted ?? bare ?? '');
  if (!read || !compare || Number.isNaN(wanted)) throw invalid(`Invalid filter: ${term}`);
  return (item) => compare(convert(read(item)), wanted);
}

/** In AIP-160, OR binds tighter than AND. */
function parseFilter<T>(filter: string, fields: Fields<T>): (item: T) => boolean {
  if (!filter.trim()) return () => true;
  const all = filter.split(' AND ').map((group) => group.split(' OR ').map((term) => parseTerm(term, fields)));
  return (item) => all.every((any) => any.some((test) => test(item)));
}

export function pageSizeOf(query: URLSearchParams, maxPageSize: number): number {
  const asked = Number(query.get('pageSize') ?? 0);
  if (!Number.isInteger(asked) || asked < 0) throw invalid('page_size must be a whole number, not negative.');
  return Math.min(asked || 50, maxPageSize);
}

/** One page. A token holds a position, so entries added meanwhile do not shift later pages. */
export function listPage<T>(
  listing: Listing<T>,
  query: URLSearchParams,
  maxPageSize: number,
): { page: T[]; nextPageToken?: string } {
  const filter = query.get('filter') ?? '';
  const orderBy = query.get('orderBy')?.trim() || 'create_time';
  const matches = parseFilter(filter, listing.filters);

  const [, field = '', direction] = /^(\w+)(?: +(asc|desc))?$/.exec(orderBy) ?? [];
  const key = listing.orders?.[field];
  if ((!key && field !== 'create_time') || (direction && listing.refusesDirection))
    throw invalid(`Invalid order_by: ${orderBy}`);
  const items = key ? listing.items.toSorted((a, b) => key(a).localeCompare(key(b))) : listing.items;
  const fixed = field.endsWith('_time') ? listing.direction : undefined;
  const step = (fixed ? fixed === 'newestFirst' : direction === 'desc') ? -1 : 1;

  const size = pageSizeOf(query, maxPageSize);
  const scope = `|${orderBy}|${filter}`;
  let position = step === 1 ? 0 : items.length - 1;
  const token = query.get('pageToken');
  if (token) {
    const decoded = Buffer.from(token, 'base64url').toString();
    position = Number.parseInt(decoded);
    if (decoded !== `${position}${scope}`) throw invalid('The page token is not valid for this request.');
  }

  const page: T[] = [];
  for (let item = items[position]; item !== undefined; item = items[(position += step)]) {
    if (listing.visible?.(item) === false || !matches(item)) continue;
    if (page.length === size) return { page, nextPageToken: Buffer.from(`${position}${scope}`).toString('base64url') };
    page.push(item);
  }
  return { page };
}
