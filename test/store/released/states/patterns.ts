// Patterns for a row of a dump and for a write to the store, on either engine.

export const both = (...patterns: RegExp[]) => ({ 1: patterns, 2: patterns });

/** An entry that lies in an inbox. */
export const unread = (kind: string) => new RegExp(`(INTO entries|inbox-values).*"kind":"${kind}"`);

/** The writing of an entry. A record is wrapped once more, so it does not match. */
export const entry = (kind: string, rest = /(?:)/) =>
  new RegExp(` \\{"format":\\d+,"value":\\{(?=.*"kind":"${kind}")(?=.*${rest.source})`);

/** The record of a lane of this kind. */
export const lane = (kind: string, holding: RegExp) => new RegExp(`lane:${kind}:.*${holding.source}`);
