import { GREETING } from '../agent.js';
import type { App } from '../app.js';
import type { GoogleSandbox } from '../index.js';
import { BAD_LINES, GUARDRAIL } from '../signs.js';
import { textOf, type Scene, type Stage } from './stage.js';

const FRONT_DESK = 'agents/front-desk';
const DISPUTES = 'agents/disputes';
export const PHONE_LINE = 'phone-line';
const DEPLOY_TOOL = 'update_deployment';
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
  if ((turn.answer?.card ?? turn.request.consumedCards[0])?.tool === DEPLOY_TOOL) return releaseAnswered(stage);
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

/** An edit that reads well and passes the evaluations, and that only real calls show up. */
export const careful: Scene = async (stage) => {
  const { turn } = stage;
  await stage.think('Editing Disputes', 'I will add one line about checking, and keep the rest.');
  const instruction = textOf(turn.app.get(DISPUTES)?.instruction);
  turn.title('More careful disputes');
  if (instruction.includes(BAD_LINES.slow)) return stage.say('**Disputes** has that line already.');
  if (!turn.change(DISPUTES, { instruction: `${instruction}\n${BAD_LINES.slow}` })) return locked(stage);
  await stage.say('**Disputes** now checks every answer twice before it speaks.');
};

/** One deployment on a version, and one on the draft, whose callers hear every edit at once. */
export function seedDeployments(google: GoogleSandbox, app: App): void {
  google.deploy(PHONE_LINE, google.saveVersion('Release 1', undefined, app), undefined, app);
  google.deploy('web-preview', 'draft', undefined, app);
}

export const release: Scene = async (stage) => {
  const { turn } = stage;
  await stage.think('Preparing the Release', 'I will save the draft as a version and have Phone line serve it.');
  await stage.tool('list_deployments', { args: { parent: turn.app.name } });
  turn.title('A release to Phone line');
  if (turn.card({ tool: DEPLOY_TOOL })) return;
  await stage.say('A release needs an approval, which this client cannot give. Phone line stays as it is.');
};

/** The bot's notes come with the answer, and say why the card was not approved. */
function declined(notes: string): string {
  if (notes.includes('a release is being asked for'))
    return 'I will leave it to the release. Callers hear no change until that is approved.';
  const wayOn = notes.includes('production app') ? ' On this app only a release moves it: write “@Arc release”.' : '';
  return `I deployed nothing, so **Phone line** stays as it is.${wayOn}`;
}

async function releaseAnswered(stage: Stage): Promise<void> {
  const { turn } = stage;
  if (!turn.answer?.confirmed) return stage.say(declined(turn.message));
  const releases = [...turn.app.versions.values()].filter((version) => version.displayName?.startsWith('Release'));
  const name = `Release ${releases.length + 1}`;
  await turn.sleep(stage.ms(600));
  if (!turn.deploy(PHONE_LINE, name)) return locked(stage);
  await stage.say(`I saved the draft as **${name}**, and **Phone line** serves it now.`);
  return stage.suggest('evaluate', 'explain');
}
