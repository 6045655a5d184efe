import type { GoogleClock } from '../../google/clock.js';
import { plural } from '../../ui/blocks.js';
import { check, type Finding } from './finding.js';

const { ok, note, fail } = check('clock');

const NOTED_MS = 3_000;
/** Signed requests, such as Slack's in HTTP mode, are taken for this long. */
const FAR_MS = 5 * 60_000;

/** Call it after Google has answered something. Without an answer there is nothing to say. */
export function checkClock({ isMeasured, offsetMs }: GoogleClock): Finding[] {
  if (!isMeasured) return [];
  const offMs = Math.abs(offsetMs);
  if (offMs < NOTED_MS) return [ok('This machine’s clock agrees with Google’s', 'agrees with Google’s')];
  const amount =
    offMs < 120_000 ? plural(Math.round(offMs / 1_000), 'second') : plural(Math.round(offMs / 60_000), 'minute');
  const text = `This machine’s clock is about ${amount} ${offsetMs < 0 ? 'ahead of' : 'behind'} Google’s`;
  const fix = 'Have it set by NTP. Receipts and Undo allow for the difference';
  return [
    offMs < FAR_MS
      ? note(text, `${fix}, but times in the log are off.`)
      : fail(
          text,
          `${fix}, but past five minutes Slack’s requests in HTTP mode and a service account’s key may be refused.`,
        ),
  ];
}
