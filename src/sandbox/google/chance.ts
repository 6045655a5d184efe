/** A number from 0 up to 1 that looks random, and is the same for the same text. */
export function chanceOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}

/** The choice on which a chance falls, where the percentages sum to 100. */
export function byPercent<T extends { percent: number }>(choices: readonly T[], chance: number): T | undefined {
  let left = chance * 100;
  return choices.find(({ percent }) => (left -= percent) < 0);
}
