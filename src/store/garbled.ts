/** Takes the place of a stored value whose bytes cannot be parsed, so that it hides none of its neighbours. */
export class Garbled {
  constructor(readonly text: string) {}
}

export function parseText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return new Garbled(text);
  }
}
