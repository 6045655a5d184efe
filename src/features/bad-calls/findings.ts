import { basisOf } from '../../studio/calls/basis.js';
import { placesOf } from '../../studio/calls/places.js';
import type { Sample } from '../../studio/calls/sample.js';
import { tally, type CallFacts, type Trouble } from '../../studio/calls/signs.js';
import { MOST_CALLS } from '../calls/index.js';
import type { Findings, Query, Row } from './spec.js';

const MOST_ROWS = 120;

function rowOf(troubles: Trouble[], calls: CallFacts[]): Row {
  const shown = calls.slice(0, MOST_CALLS);
  return {
    troubles,
    total: calls.length,
    calls: shown.map(({ id, at, lengthMs, deployment, version }) => ({ id, at, lengthMs, deployment, version })),
  };
}

/** Places that have the very same calls share a row, so that one call with three signs is not three rows. */
function rowsOf(calls: CallFacts[]): Row[] {
  const rows = new Map<string, Row>();
  for (const { trouble, calls: there } of placesOf(calls)) {
    const key = there.map(({ id }) => id).join(' ');
    if (!rows.get(key)?.troubles.push(trouble)) rows.set(key, rowOf([trouble], there));
  }
  return [...rows.values()];
}

/** `earlier` are bad calls that other samples have read. They were picked for being bad, so they join only the rows. */
export function findingsOf(query: Query, sample: Sample, earlier: CallFacts[]): Findings {
  const calls = sample.calls.filter(
    ({ deployment, version }) =>
      query.kind !== 'served' || (deployment === query.deployment && version === query.version),
  );
  const recalled = earlier.filter(({ id }) => !calls.some((call) => call.id === id));
  const clean = calls.filter(({ troubles }) => troubles.length === 0).toSorted((a, b) => b.at - a.at);
  const isSearch = query.kind === 'recent' && !!query.search;
  const rows = [...rowsOf([...calls, ...recalled]), ...(isSearch ? clean.map((call) => rowOf([], [call])) : [])];
  return {
    basis: basisOf(sample),
    tally: tally(calls),
    bad: calls.length - clean.length,
    recalled: recalled.length,
    rows: rows.slice(0, MOST_ROWS),
    rowsLeftOut: Math.max(0, rows.length - MOST_ROWS),
  };
}
