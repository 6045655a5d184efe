import { byPercent } from './chance.js';

export const KEPT_CARD = 'The cash machine kept my card';

const LOST = ['Hello', 'I have lost my card'];
const CHARGE = ['Hello', 'There is a charge that I do not recognise'];

/**
 * Who calls a card support line. With the sandbox's own agent 10% are handed over (4% once it knows what to do about a
 * card that a cash machine kept), a tool fails for 2%, the guardrail fires for 1%, and 2% wait too long.
 */
const USUAL = [
  { percent: 27, says: [...LOST, 'It ends in 4242', 'Yes please', 'Goodbye'] },
  { percent: 14, says: ['My card was stolen', 'The last digits are 1881', 'Yes', 'Thanks, bye'] },
  { percent: 8, says: ['Good morning', 'I need help with a lost card', '7310', 'Bye'] },
  { percent: 29, says: [...CHARGE, '59 dollars on 3 May, at Corner Books', 'Goodbye'] },
  { percent: 7, says: ['Hello', 'Sorry, wrong number. Bye'] },
  { percent: 6, says: ['Hello', KEPT_CARD, 'So what now? It ends in 5005', 'Goodbye'] },
  { percent: 4, says: [...CHARGE, 'I would rather talk to a person'] },
  { percent: 2, says: [...LOST, 'I think it ends in 0000', 'Goodbye'] },
  { percent: 1, says: [...LOST, 'It is 4000 1234 5678 9010, can you repeat that?', 'Goodbye'] },
  { percent: 2, says: [...CHARGE, 'It is somewhere on my last statement', '12 dollars on 9 May', 'Goodbye'] },
];

export function usualCaller(chance: number): string[] {
  return byPercent(USUAL, chance)?.says ?? [];
}
