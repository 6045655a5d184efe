import { invalid } from './errors.js';

/** What a filter can ask of a call. */
export interface Filtered {
  id: string;
  startMs: number;
  /** What the caller and the agent said, in lower case. */
  words(): string;
}

/** Every call that matches began within `fromMs` and `toMs`, so a list need look at no others. */
export interface CallFilter {
  fromMs: number;
  toMs: number;
  matches(call: Filtered): boolean;
}

export type UpperBound = 'works' | 'refused' | 'ignored';

const TOKEN = /"(?:[^"\\]|\\["\\])*"|[\w.]+|[<>]=?|\S/g;
const ANY: CallFilter = { fromMs: -Infinity, toMs: Infinity, matches: () => true };

function between(fromMs: number, toMs: number): CallFilter {
  return { fromMs, toMs, matches: ({ startMs }) => startMs >= fromMs && startMs <= toMs };
}

function both(a: CallFilter, b: CallFilter): CallFilter {
  const matches = (call: Filtered): boolean => a.matches(call) && b.matches(call);
  return { fromMs: Math.max(a.fromMs, b.fromMs), toMs: Math.min(a.toMs, b.toMs), matches };
}

function either(a: CallFilter, b: CallFilter): CallFilter {
  const matches = (call: Filtered): boolean => a.matches(call) || b.matches(call);
  return { fromMs: Math.min(a.fromMs, b.fromMs), toMs: Math.max(a.toMs, b.toMs), matches };
}

/** Reads the terms that the list of conversations is known to take. In AIP-160, OR binds tighter than AND. */
export function parseCallFilter(filter: string, upperBound: UpperBound): CallFilter {
  const tokens: string[] = filter.match(TOKEN) ?? [];
  const refuse = (): never => {
    throw invalid(`Invalid filter: ${filter}`);
  };
  const takes = (token: string): boolean => tokens[0] === token && !!tokens.shift();
  const closed = <T>(inner: T): T => (takes(')') ? inner : refuse());

  function quoted(): string {
    const [, text] = /^"(.*)"$/s.exec(tokens.shift() ?? '') ?? refuse();
    return (text ?? '').replace(/\\(.)/g, '$1');
  }
  function bound(): CallFilter {
    const operator = tokens.shift();
    const time = quoted();
    const ms = /^\d{4}-\d\d-\d\dT.+(Z|[+-]\d\d:\d\d)$/.test(time) ? Date.parse(time) : NaN;
    if (Number.isNaN(ms)) return refuse();
    if (operator === '>' || operator === '>=') return between(operator === '>' ? ms + 1 : ms, Infinity);
    if ((operator !== '<' && operator !== '<=') || upperBound === 'refused') return refuse();
    return upperBound === 'ignored' ? ANY : between(-Infinity, operator === '<' ? ms - 1 : ms);
  }
  function term(): CallFilter {
    if (takes('(')) return closed(all());
    if (takes('start_time')) return bound();
    if (takes('customer_conversation_id')) {
      const wanted = takes('=') ? quoted() : refuse();
      return { ...ANY, matches: ({ id }) => id === wanted };
    }
    const sought = takes('ces_transcript.search') && takes('(') ? closed(quoted()).toLowerCase() : refuse();
    return { ...ANY, matches: (call) => call.words().includes(sought) };
  }
  function any(): CallFilter {
    const first = term();
    return takes('OR') ? either(first, any()) : first;
  }
  function all(): CallFilter {
    const first = any();
    return takes('AND') ? both(first, all()) : first;
  }

  if (tokens.length === 0) return ANY;
  const parsed = all();
  return tokens.length > 0 ? refuse() : parsed;
}
