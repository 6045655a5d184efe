// Whatever Google gives back of a request loses its calls as it is read, so that the bot can neither post nor store one.

/** Encloses a caller's words in a request to Arc. */
export const CALL_TAG = 'call-transcript';
const ENCLOSED = new RegExp(`<${CALL_TAG}>[^]*</${CALL_TAG}>`);
const LEFT_OUT = '[The transcript is left out here.]';

export function withoutTranscripts(text: string): string {
  return text.replace(ENCLOSED, LEFT_OUT);
}

/** For a quotation, which may break off before the closing tag. */
export function upToTranscripts(text: string): string {
  const start = text.indexOf(`<${CALL_TAG}>`);
  return start < 0 ? text : text.slice(0, start) + LEFT_OUT;
}
