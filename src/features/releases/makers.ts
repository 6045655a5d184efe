import { creditIn, type Ink } from '../../studio/wording.js';
import { isMarked } from './authors.js';
import type { Maker } from './spec.js';

function makerIn(ink: Ink, maker: Maker): string {
  if (maker === 'unknown') return 'not known who';
  if (maker.kind === 'words') return `with words of ${ink.text(maker.name)}`;
  if (maker.kind !== 'unrecorded') return creditIn(ink, maker);
  // A person's own account, from before the bot's time.
  const where = maker.author.endsWith('.gserviceaccount.com')
    ? 'in no known thread'
    : 'outside Slack as far as is known';
  return `${creditIn(ink, maker)}, ${where}`;
}

export function makersIn(ink: Ink, makers: Maker[] = []): string {
  return makers.map((maker) => `${isMarked(maker) ? '⚠️ ' : ''}${makerIn(ink, maker)}`).join('; ');
}
