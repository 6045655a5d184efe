import { bareWords } from './typed-text.js';

/** What people say around "stop" without making it about anything but the bot's own work. */
const STOP_FILLER = new RegExp(
  `^(?:${[
    'please|pls|plz|thanks?|thx|you|sorry|just|can|could|arc',
    'no|ok|okay|oh|oops|whoa|hey|wait|hold|on|actually|never|mind|nevermind',
    'it|that|this|all|everything|now|right|there|here|for|already',
    'writing|talking|typing|answering|replying|responding|generating|working|thinking',
    '(?::[\\w+-]+:?)+|[^\\p{L}\\p{N}]*',
  ].join('|')})$`,
  'u',
);

/** Quotations and code are spoken of, not said. */
const QUOTED = /^>.*$|```[^]*?(?:```|$)|`[^`]*`|["“][^"”]*["”]/gm;
const CLAUSE_END = /[,;!…–—\n]|\.{2,}|[.?]\s|\s-\s|[.:\s](?=wrong \w+\W*$)/i;
/** "Stop, help and start are the keywords" */
const LIST = /^\W*\w+, (?!wrong|no|sorry|please|wait|stop)\w+(?:,| and | or )/i;
const CONDITION = /\b(?:if|when|whenever|once|after|unless|until)\b/i;

/** Takes `bareWords`. A stop that is taken for a request would wait behind the very turn that it means. */
export function meansStop(words: string): boolean {
  const parts = words.split(/[ .!?;…–—]+/).filter((word) => !STOP_FILLER.test(word));
  return parts.length > 0 && parts.every((word) => ['stop', 'cancel', 'abort'].includes(word));
}

/** "Stop, wrong app" or "Wrong app. Stop!": one clause is a stop by itself, and there is more beside it. */
export function isStopWithMore(text: string): boolean {
  const spoken = text.slice(0, 300).replace(QUOTED, 'quoted');
  if (LIST.test(spoken)) return false;
  const clauses = spoken.split(CLAUSE_END).map(bareWords);
  const isStop = clauses.filter((clause) => meansStop(clause) || !meansStop(`${clause} stop`)).map(meansStop);
  const comesLast = isStop.length === 2 && !CONDITION.test(spoken) && text.length < 60;
  return isStop.includes(false) && (isStop[0] === true || (comesLast && isStop[1] === true));
}
