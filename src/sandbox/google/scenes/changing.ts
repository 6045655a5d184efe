import type { App } from '../app.js';
import { textOf, type Scene, type Stage } from './stage.js';

const FRONT_DESK = 'agents/front-desk';
const GUARDRAIL = 'guardrails/card-numbers';
const GREETING = /(?<=Greet the caller with: ").*(?=")/;
const WARM = 'Thanks for calling Harbor Bank. What can I help you with today?';
const ALSO_WARM = 'Hello, and welcome to Harbor Bank. How can I help with your card?';
const RULE = 'Never ask for a PIN or a security code, and never repeat one.';

export function greetingOf(app: App): string {
  return GREETING.exec(textOf(app.get(FRONT_DESK)?.instruction))?.[0] ?? '';
}

const locked = (stage: Stage): Promise<void> => stage.say('The app is locked, so I could not change it.');

export const greeting: Scene = async (stage) => {
  const { turn } = stage;
  await stage.think('Finding the Greeting', 'The greeting is part of the instruction of Front Desk.');
  await stage.tool('list_agents', { args: { parent: turn.app.name } });
  await stage.think('Rewriting the Front Desk Greeting', 'I will replace that one line and keep the rest.');
  turn.title('A warmer greeting');
  if (turn.card({ tool: 'update_agent' })) return;
  await stage.say('That change needs an approval, which this client cannot give. The greeting stays as it is.');
};

export const greetingAnswered: Scene = async (stage) => {
  const { turn } = stage;
  const before = greetingOf(turn.app);
  if (!turn.answer?.confirmed) {
    const inWords = turn.answer?.confirmed === undefined;
    await stage.think('Dropping the Change', 'The update was not approved.');
    await stage.say(
      inWords ? 'I took your reply in place of an approval, so nothing changed.' : 'Understood, nothing changed.',
      `Callers still hear: *"${before}"*`,
    );
    return stage.suggest('greeting', 'question');
  }
  // Asking twice should still give a change to look at.
  const after = before === WARM ? ALSO_WARM : WARM;
  await turn.sleep(stage.ms(600));
  const changed = turn.change(FRONT_DESK, (agent) => ({
    instruction: textOf(agent.instruction).replace(GREETING, after),
  }));
  if (!changed) return locked(stage);
  await stage.think('Checking the Update', 'I am reading the agent back.');
  await stage.say('**Front Desk** has a new greeting.', '', `- Before: *"${before}"*`, `- Now: *"${after}"*`);
  stage.suggest('evaluate', 'explain');
};

export const tighten: Scene = async (stage) => {
  const { turn } = stage;
  await stage.think('Reading the Guardrail', 'I am checking whether it covers PINs and security codes.');
  await stage.tool('list_guardrails', { args: { parent: turn.app.name } });
  const policy = turn.app.get(GUARDRAIL)?.llmPolicy;
  const prompt = policy && typeof policy === 'object' && 'prompt' in policy ? textOf(policy.prompt) : '';
  if (prompt.includes(RULE)) return stage.say('The guardrail already covers PINs and security codes.');
  if (!turn.change(GUARDRAIL, { llmPolicy: { prompt: `${prompt}\n${RULE}` } })) return locked(stage);
  await stage.say('The guardrail covered card numbers only, so I added a rule:', '', `> ${RULE}`);
  turn.title('A stricter guardrail');
  stage.suggest('evaluate', 'explain');
};
