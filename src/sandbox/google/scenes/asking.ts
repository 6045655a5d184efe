import type { Question } from '../wire.js';
import { table, type Scene, type Stage } from './stage.js';

export const TONE: Question = {
  question: 'How should the agents sound?',
  options: [
    { title: 'Warm', details: 'Friendly and unhurried', submitText: 'Make it sound warm' },
    { title: 'Brisk', details: 'Short sentences, no small talk', submitText: 'Make it sound brisk' },
    { title: 'Formal', details: 'Surnames and full sentences', submitText: 'Make it sound formal' },
  ],
};

export const PLAN: Question[] = [
  {
    question: 'What should the new agent handle?',
    options: [
      { title: 'Travel notices', details: 'Register a trip, so that the card works abroad' },
      { title: 'Limit increases', details: 'Collect a request for a higher limit' },
      { title: 'PIN resets', details: 'Send a new PIN by post' },
    ],
  },
  { question: 'Where will callers reach it?', options: [{ title: 'Phone' }, { title: 'Chat' }, { title: 'Both' }] },
  {
    question: 'When should it hand over to a person?',
    options: [{ title: 'On request' }, { title: 'After two misunderstandings' }],
  },
];

const HANDOVER: Question[] = [
  {
    question: 'Who should take a call that is handed over?',
    options: [
      { title: 'The card team', details: 'Open from 8 to 18' },
      { title: 'The fraud desk', details: 'Open all day and night' },
    ],
  },
  {
    question: 'What should happen when nobody is free?',
    options: [{ title: 'Offer a call back' }, { title: 'Keep the caller waiting' }],
  },
];

const SAMPLES = {
  brisk: 'Card locked. Do you want a replacement?',
  formal: 'Your card has been locked, Ms Okafor. May I order a replacement for you?',
  warm: 'Your card is locked now, so you can relax. Shall I send you a new one?',
};

/** Reads answers in the console's format: each under its quoted question. */
function decisionsIn(text: string, asked: Question[]): string {
  const lines = text.split('\n');
  const rows = asked.map(({ question: words, options }) => {
    const index = lines.lastIndexOf(`> ${words}`);
    const answer = index < 0 ? undefined : lines[index + 1]?.replaceAll('|', '/');
    return [words, answer && answer !== '(skipped)' ? answer : `${options[0]?.title} (my default)`];
  });
  return table(['Question', 'Decision'], rows);
}

const cannotAsk = (stage: Stage): Promise<void> =>
  stage.say('I have questions about that, but they need a stream. Start the demo without `--poll` to see them.');

export const question: Scene = async (stage) => {
  await stage.think('Comparing Tones', 'The instructions set no tone, so this is a choice for the team.');
  if (stage.turn.request.transport !== 'stream') return cannotAsk(stage);
  await stage.say('The instructions say nothing about tone yet. One choice settles it for every agent.');
  stage.turn.questions(TONE);
};

export const toneChosen: Scene = async (stage) => {
  const named = stage.turn.message
    .toLowerCase()
    .match(/brisk|formal|warm/g)
    ?.at(-1);
  const [tone, sample] = Object.entries(SAMPLES).find(([key]) => key === named) ?? ['warm', SAMPLES.warm];
  await stage.think('Trying the Tone', 'I am writing a sample line.');
  await stage.say(`In a **${tone}** tone, Lost Cards would say:`, '', `> ${sample}`, '', 'I have changed nothing yet.');
  stage.suggest('greeting', 'evaluate');
};

export const questions: Scene = async (stage) => {
  await stage.think('Scoping the Agent', 'A few decisions shape the whole design.');
  if (stage.turn.request.transport !== 'stream') return cannotAsk(stage);
  await stage.say('Three decisions come first. Skip any that you would leave to me.');
  stage.turn.questions(...PLAN);
  stage.turn.title('Planning a new agent');
};

export const planChosen: Scene = async (stage) => {
  await stage.think('Putting the Plan Together', 'I am filling the gaps with defaults.');
  await stage.say('This is the plan so far:', '', decisionsIn(stage.turn.message, PLAN));
  stage.suggest('design', 'explain');
};

/** Unlike option questions, a card pauses Arc until it is answered. */
export const choices: Scene = async (stage) => {
  const { turn } = stage;
  await stage.think('Drafting a Handover Rule', 'Two choices are for the team, so I will wait for them.');
  turn.title('A handover rule');
  const context = 'I need two choices before I can draft the rule.';
  if (!turn.card({ tool: 'ask_user', context, questions: HANDOVER })) await cannotAsk(stage);
};

export const choicesMade: Scene = async (stage) => {
  const { answer, message } = stage.turn;
  await stage.think('Finishing the Rule', 'I am going on from where the card paused me.');
  await stage.say(
    'This is the handover rule. I have changed nothing yet.',
    '',
    decisionsIn(answer?.answerText ?? message, HANDOVER),
  );
  stage.suggest('design', 'evaluate');
};

export const skipped: Scene = async (stage) => {
  await stage.think('Choosing Defaults', 'The questions were passed over.');
  await stage.say('No problem. I will assume a warm tone, on the phone, with a person on request.');
  stage.suggest('design', 'explain');
};
