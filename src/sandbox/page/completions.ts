import type { PageState } from '../demo/protocol.js';

export interface Completion {
  word: string;
  hint: string;
  /** How many of the characters before the caret the word replaces. */
  replaces: number;
}

/** What the word before the caret could become. A finished word gets nothing, so that Enter sends it. */
export function completionsOf(beforeCaret: string, people: PageState['people'], takesCommands: boolean): Completion[] {
  const [typed] = /^\/\w*$|(?<![\w`])@\w*$/.exec(beforeCaret) ?? [];
  if (!typed) return [];
  const mentions = people
    .filter(({ inChannel }) => inChannel)
    .map(({ id, name }) => ({ word: `@${name}`, hint: id === 'UARC' ? 'Ask the bot' : '' }));
  return [...(takesCommands ? [{ word: '/arc', hint: 'Ask a question, or try help' }] : []), ...mentions]
    .filter(({ word }) => word.length > typed.length && word.toLowerCase().startsWith(typed.toLowerCase()))
    .map((completion) => ({ ...completion, replaces: typed.length }));
}
