import type { Script } from './index.js';
import {
  PLAN,
  TONE,
  choices,
  choicesMade,
  planChosen,
  question,
  questions,
  skipped,
  toneChosen,
} from './scenes/asking.js';
import { WITH_CALL, badCall, fix, regressionTest, testChatReview } from './scenes/calls.js';
import { carrying } from './scenes/carrying.js';
import { careful, greeting, greetingAnswered, release, tighten } from './scenes/changing.js';
import { describing } from './scenes/describing.js';
import { audit, audited } from './scenes/detached.js';
import { evaluate, evaluated } from './scenes/evaluating.js';
import { design, explain, fallback, inventory, quota, review } from './scenes/reading.js';
import { FORWARDED, FROM_FEED, attachments, feedItem, forwarded } from './scenes/receiving.js';
import { Stage, type Scene } from './scenes/stage.js';
import type { Turn } from './turn.js';
import type { Card } from './wire.js';

// The first match wins, so the broad words come last.
const KEYWORDS: [RegExp, Scene][] = [
  [/\bquota/i, quota],
  [/\bregression test/i, regressionTest],
  [/\bthis test chat/i, testChatReview],
  [/\bfix\b/i, fix],
  [/\bskip|\bdefaults\b|\bpass over\b/i, skipped],
  [/\bsound (warm|brisk|formal)/i, toneChosen],
  [/\bdesign|\bdocument/i, design],
  [/\bcareful/i, careful],
  [/\bgreet/i, greeting],
  [/\bguardrail|\btighten/i, tighten],
  [/\brelease|\bdeploy/i, release],
  [/\bhand-?over|\bmulti-?choice/i, choices],
  [/\baudit|\bdetached/i, audit],
  [/\binventory|\bstructured|payload/i, inventory],
  [/\beval|\btests?\b/i, evaluate],
  [/\btone\b|\bvoice\b/i, question],
  [/\bplan\b|\bnew agent/i, questions],
  [/\breview|\bin depth|\blong\b/i, review],
  [/\bexplain|\boverview|\bdescribe|\bthis app\b/i, explain],
];

const sceneAfter = (card: Card): Scene => (card.questions ? choicesMade : greetingAnswered);

function sceneFor({ message, answer, operationResult, request }: Turn): Scene {
  if (operationResult) return operationResult.operationType === 'detached_assistant' ? audited : evaluated;
  if (answer) return sceneAfter(answer.card);
  if (WITH_CALL.test(message)) return badCall;
  if (FROM_FEED.test(message)) return feedItem;
  if (request.attachments.length > 0) return attachments;
  // Background from the thread may come first, and its words must not pick the scene.
  const [last = '', beforeLast] = message.trim().split('\n').toReversed();
  if (beforeLast === `> ${TONE.question}`) return toneChosen;
  if (PLAN.some((asked) => beforeLast === `> ${asked.question}`)) return planChosen;
  const scene = KEYWORDS.find(([keywords]) => keywords.test(last))?.[1];
  // Under a forwarded message, "explain this" means the message.
  if (FORWARDED.test(message) && (!scene || scene === explain)) return forwarded;
  const [consumed] = request.consumedCards;
  return scene ?? (consumed ? sceneAfter(consumed) : fallback);
}

/** `pace` scales every pause: 0 plays a scene at once. */
export function createDemoScript(pace: number): Script {
  return (turn) => (describing(turn) ?? carrying(turn) ?? sceneFor(turn))(new Stage(turn, pace));
}

export const demoScript: Script = createDemoScript(1);
