import type { Turn } from '../turn.js';
import { textOf, type Scene } from './stage.js';

const ASKED = /to the end of this app's description: "(.+?)"/;

/** The words that this turn is to add. An answer to a card comes without them, so the session has to tell. */
function wordsOf({ message, answer, session }: Turn): string | undefined {
  if (answer?.card.tool !== 'update_app') return ASKED.exec(message)?.[1];
  const asked = session.messages.filter(({ role }) => role === 'user').flatMap(({ chunks = [] }) => chunks);
  return asked.map(({ text = '' }) => ASKED.exec(text)?.[1]).findLast(Boolean);
}

/** Adds words to the app's description, as `doctor --writes` asks. Undefined for any other request. */
export function describing(turn: Turn): Scene | undefined {
  const words = wordsOf(turn);
  if (!words) return undefined;
  return async (stage) => {
    if (!turn.answer && turn.behaviour.appCard) {
      await stage.tool('get_app', { args: { name: turn.app.name } });
      if (!turn.card({ tool: 'update_app' })) await stage.say('That needs an approval, which this client cannot give.');
      return;
    }
    if (turn.answer && !turn.answer.confirmed) return stage.say('Understood, nothing changed.');
    const isMade = turn.change('app', ({ description }) => ({ description: `${textOf(description)} ${words}`.trim() }));
    return stage.say(isMade ? 'I added that to the description.' : 'Google refused the change.');
  };
}
