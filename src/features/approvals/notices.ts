import type { Actor } from '../../access/policy.js';
import { appTitle } from '../../ui/app-label.js';
import { markup, notification, section, type Message } from '../../ui/blocks.js';
import type { CardPanel, Decided } from './spec.js';
import { cardTitle } from './view.js';

// These ping somebody. Each is a post of its own, because an edit notifies nobody.

const MOST_PINGED = 10;
const DEEDS = {
  approved: 'approved your request',
  declined: 'declined your request',
  replied: 'did not approve your request, but replied to Arc',
};

function pinging(people: Actor[], sentence: string): Message {
  const text = [...people.slice(0, MOST_PINGED).map(({ id }) => `<@${id}>`), notification(sentence)].join(' ');
  return { text, blocks: [section(markup(text))] };
}

export function renderDecided({ asker, by, verb }: Decided): Message[] {
  return [pinging([asker], `${by.name} ${DEEDS[verb]}.`)];
}

export function reminder(panel: CardPanel, readers: Actor[]): Message {
  return pinging(
    readers,
    `A card from ${panel.asker.name} has waited for an hour or more, further up. ${cardTitle(panel)} in ${appTitle(panel.app)}.`,
  );
}
