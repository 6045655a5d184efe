// The sandbox keeps this machine's time inside. A clock that is off is played at the wire.

const TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z/;
const TIME_FIELD = new RegExp(`(?<=Time":")${TIME.source}`, 'g');

function shift(text: string, times: RegExp, byMs: number): string {
  return byMs ? text.replace(times, (time) => new Date(Date.parse(time) + byMs).toISOString()) : text;
}

/** An answer's JSON, with its times as Google's clock would give them. */
export function byGooglesClock(json: string, offsetMs: number): string {
  return shift(json, TIME_FIELD, offsetMs);
}

/** A filter, whose times are by Google's clock, as the sandbox's own times need it. */
export function byOwnClock(filter: string, offsetMs: number): string {
  return shift(filter, new RegExp(TIME, 'g'), -offsetMs);
}
