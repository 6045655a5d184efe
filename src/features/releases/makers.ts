import { creditIn, type Ink } from '../../studio/wording.js';
import { isMarked } from './authors.js';
import type { Maker } from './spec.js';

function makerIn(ink: Ink, maker: Maker): string {
  if (maker === 'unknown') return 'not known by whom';
  if (maker.kind === 'words') return `with words of ${ink.text(maker.name)}`;
  const by = maker.kind === 'turn' || maker.kind === 'elsewhere' || maker.kind === 'unrecorded' ? 'by ' : '';
  return `${by}${creditIn(ink, maker)}${maker.kind === 'unrecorded' ? ', in no known thread' : ''}`;
}

export function makersIn(ink: Ink, makers: Maker[] = []): string {
  return makers.map((maker) => `${isMarked(maker) ? '⚠️ ' : ''}${makerIn(ink, maker)}`).join('; ');
}
