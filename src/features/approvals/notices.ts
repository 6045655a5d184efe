import { pinging } from '../../ui/answers.js';
import type { Message } from '../../ui/blocks.js';
import type { Decided } from './spec.js';

const DEEDS = {
  approved: 'approved your request',
  declined: 'declined your request',
  replaced: 'chose a release in place of your card',
  replied: 'did not approve your request, but replied to Arc',
};

export function renderDecided({ asker, by, verb }: Decided): Message[] {
  return [pinging([asker], `${by.name} ${DEEDS[verb]}.`)];
}
