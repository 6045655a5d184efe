import type { Script } from './index.js';
import { PLAN, TONE, planChosen, question, questions, skipped, toneChosen } from './scenes/asking.js';
import { greeting, greetingAnswered, tighten } from './scenes/changing.js';
import { evaluate, evaluated } from './scenes/evaluating.js';
import { attachments, design, explain, fallback, quota, review } from './scenes/reading.js';
import { PROMPTS, Stage, type Scene } from './scenes/stage.js';
import type { Turn } from './turn.js';

export const demoPrompts: { label: string; text: string }[] = Object.values(PROMPTS);

// The first match wins, so the broad words come last.
const KEYWORDS: [RegExp, Scene][] = [
  [/\bquota/i, quota],
  [/\bskip|\bdefaults\b|\bpass over\b/i, skipped],
  [/\bsound (warm|brisk|formal)/i, toneChosen],
  [/\bdesign|\bdocument/i, design],
  [/\bgreet/i, greeting],
  [/\bguardrail|\btighten/i, tighten],
  [/\beval|\btests?\b/i, evaluate],
  [/\btone\b|\bvoice\b/i, question],
  [/\bplan\b|\bnew agent/i, questions],
  [/\breview|\bin depth|\blong\b/i, review],
  [/\bexplain|\boverview|\bdescribe|\bthis app\b/i, explain],
];

function sceneFor({ message, answer, operationResult, request }: Turn): Scene {
  if (operationResult) return evaluated;
  if (answer) return greetingAnswered;
  if (request.attachments.length > 0) return attachments;
  // Background from the thread may come first, and its words must not pick the scene.
  const [last = '', beforeLast] = message.trim().split('\n').toReversed();
  if (beforeLast === `> ${TONE.question}`) return toneChosen;
  if (PLAN.some((asked) => beforeLast === `> ${asked.question}`)) return planChosen;
  const scene = KEYWORDS.find(([keywords]) => keywords.test(last))?.[1];
  return scene ?? (request.consumedCards.length > 0 ? greetingAnswered : fallback);
}

/** `pace` scales every pause: 0 plays a scene at once. */
export function createDemoScript(pace: number): Script {
  return (turn) => sceneFor(turn)(new Stage(turn, pace));
}

export const demoScript: Script = createDemoScript(1);
