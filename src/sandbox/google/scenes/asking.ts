import type { Question } from '../wire.js';
import { table, type Scene } from './stage.js';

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

const SAMPLES = {
  brisk: 'Card locked. Do you want a replacement?',
  formal: 'Your card has been locked, Ms Okafor. May I order a replacement for you?',
  warm: 'Your card is locked now, so you can relax. Shall I send you a new one?',
};

export const question: Scene = async (stage) => {
  await stage.think('Comparing Tones', 'The instructions set no tone, so this is a choice for the team.');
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
  await stage.say('Three decisions come first. Skip any that you would leave to me.');
  stage.turn.questions(...PLAN);
  stage.turn.title('Planning a new agent');
};

export const planChosen: Scene = async (stage) => {
  const lines = stage.turn.message.split('\n');
  const rows = PLAN.map(({ question: asked, options }) => {
    const index = lines.lastIndexOf(`> ${asked}`);
    const answer = index < 0 ? undefined : lines[index + 1]?.replaceAll('|', '/');
    return [asked, answer && answer !== '(skipped)' ? answer : `${options[0]?.title} (my default)`];
  });
  await stage.think('Putting the Plan Together', 'I am filling the gaps with defaults.');
  await stage.say('This is the plan so far:', '', table(['Question', 'Decision'], rows));
  stage.suggest('design', 'explain');
};

export const skipped: Scene = async (stage) => {
  await stage.think('Choosing Defaults', 'The questions were passed over.');
  await stage.say('No problem. I will assume a warm tone, on the phone, with a person on request.');
  stage.suggest('design', 'explain');
};
