import type { SeenMessage } from '../../src/sandbox/slack/index.js';

const FENCE = /^```[^\n]*\n([^]*?)\n```$/gm;

const wordsIn = (text: string) => text.split(/\s+/).filter(Boolean).length;

/**
 * What the bot's messages give a person to read. A word is whatever stands between spaces, a sign included. Diffs and
 * the labels of buttons are not counted, nor are the answers in `arcSaid`, which are Arc's words and not the bot's.
 */
export function readingLoad(messages: SeenMessage[], arcSaid: string[] = []) {
  const wordsOf = ({ text, markdown }: SeenMessage) => {
    const diffs = [...markdown.matchAll(FENCE)].map(([, diff]) => diff);
    const answers = arcSaid.filter((answer) => text.includes(answer));
    return wordsIn(text) - wordsIn([...diffs, ...answers].join(' '));
  };
  return {
    messages: messages.length,
    words: messages.reduce((sum, message) => sum + wordsOf(message), 0),
    buttons: messages.flatMap(({ buttons }) => buttons.map(({ label }) => label)),
  };
}
