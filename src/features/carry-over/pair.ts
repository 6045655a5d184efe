import type { Call } from '../../conversation/command.js';
import type { LaneContext } from '../../runtime/context.js';
import { listOf } from '../../studio/wording.js';
import { say } from '../../ui/answers.js';
import { oneLine, type Message } from '../../ui/blocks.js';
import { bareName, bareWords, isQuestion, normalise, typedWords } from '../../ui/normalise.js';
import { leadingApp, usableApps } from '../apps/index.js';
import { CARRY, type Apps } from './spec.js';

// Reads the two apps that follow `/arc diff`, as in "dev prod", "from dev to prod" or "Dev → Prod".

const MOST_WORDS = 16;
const ARROW = /(<-+|←|[-=]*>|[→⇒➡➔⟶]|:arrow_right:|\.{2,3})/u;
const JOINING = /^(?:to|into|and|with|vs|versus|against|between|from|please|now)?$/;
const BACKWARDS = /^(?:from|<-+|←)$/i;

/** `slip`: it was meant as two apps, and `answer` says what is wrong. `sentence`: it goes on, so it is a question. */
export type Pair = ({ kind: 'apps' } & Apps) | { kind: 'slip'; answer: Message } | { kind: 'sentence' };

function wordsOf(typed: string): string[] {
  // People copy the brackets of a usage line.
  const text = normalise(typed)
    .replace(/[<[]([^\s<>[\]-][^<>[\]]*)[>\]]/g, ' $1 ')
    .replaceAll(',', ' ');
  return text.split(ARROW).flatMap(typedWords);
}

function slip(text: string): Pair {
  return { kind: 'slip', answer: say(text) };
}

/** Undefined if the words are not about two apps. */
export async function readPair(lane: LaneContext, call: Call): Promise<Pair | undefined> {
  const { typed, visitor } = call;
  const words = wordsOf(typed.slice(0, 2_000));
  const isAlone = lane.part(CARRY).services.policy.rules.apps.length < 2;
  if (isAlone || words.length < 2 || words.length > MOST_WORDS || isQuestion(typed)) return undefined;
  const [apps, unknown]: [string[], string[]] = [[], []];
  let isBackwards = false;
  for (let at = 0; at < words.length;) {
    const word = words[at] ?? '';
    const { app, count } = await leadingApp(lane, visitor, words.slice(at));
    if (app) apps.push(app);
    else if (!ARROW.test(word) && !JOINING.test(bareWords(word))) unknown.push(bareName(word));
    isBackwards ||= !app && apps.length === 1 && BACKWARDS.test(word);
    at += count || 1;
  }
  const [first, second, third] = apps;
  const [stray, more] = unknown;
  if (second && more) return { kind: 'sentence' };
  if (third || (second && stray))
    return slip(
      'Name two apps, as in /arc diff dev prod: first the one that has the changes. To ask Arc instead, begin with /arc ask.',
    );
  if (first && second) {
    if (first === second)
      return slip('That is the same app twice. Name two apps, or only one to compare its draft with what is live.');
    return isBackwards ? { kind: 'apps', from: second, to: first } : { kind: 'apps', from: first, to: second };
  }
  const isMistyped = apps.length + unknown.length === 2 && (first || words.some((word) => ARROW.test(word)));
  if (!stray || !isMistyped) return undefined;
  const names = (await usableApps(lane, visitor)).map(({ label }) => label);
  const usable = names.length > 0 ? ` You may use ${listOf(names, 'conjunction', 10)}.` : '';
  return slip(
    `“${oneLine(stray, 80)}” is no app or deployment that the bot could find.${usable} To ask Arc instead, begin with /arc ask.`,
  );
}
