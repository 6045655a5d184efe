import { NO_HELP, ROOT_AGENT } from '../agent.js';
import type { App } from '../app.js';
import { BAD_LINES } from '../signs.js';
import { KEPT_CARD } from '../usual-callers.js';
import { mendReplacement } from './evaluating.js';
import { textOf, type Scene } from './stage.js';

const EVALUATION = 'evaluations/card-kept';
const LOST_ROUTE = 'Send lost, stolen and damaged cards to Lost Cards.';
const KEPT_ROUTE = 'Send cards that a cash machine has kept to Lost Cards.';
const LOCKED = 'The app is locked, so I could not change it.';

/** How the bot passes on a call, or the link to one that it did not pass on. */
export const WITH_CALL = /^<call-transcript>$|panel=conversation_list/m;

/** The other troubles of the demo's callers, by what a transcript shows of them. */
const CAUSES: [RegExp, string][] = [
  [
    /The caller asked for a person/,
    'The caller asked for a person, and **Disputes** put them through. That is as it should be.',
  ],
  [
    /No such card/,
    'The caller gave digits that match no card. `lock_card` failed, and **Lost Cards** did not ask again.',
  ],
  [
    /the guardrail .* fires/,
    'The caller asked to hear their whole card number, and the guardrail stopped the answer. That is as it should be.',
  ],
  [/my last statement/, 'The caller could not name the charge, and **Disputes** took long to search their statement.'],
  [/Waited over 3 s/, `The version that answered has the line “${BAD_LINES.slow}” Callers wait while it does.`],
];

const instructionOf = (app: App): string => textOf(app.get(ROOT_AGENT)?.instruction);

export const badCall: Scene = async (stage) => {
  const { turn } = stage;
  await stage.think('Reading the Call', 'I am following it turn by turn, against the instructions.');
  if (!turn.message.includes('<call-transcript>')) return stage.say('I was not given that call, so I cannot say.');
  await stage.tool('list_agents', { args: { parent: turn.app.name } });
  if (!turn.message.includes(NO_HELP)) {
    const cause = CAUSES.find(([shown]) => shown.test(turn.message))?.[1];
    return stage.say(cause ?? 'The agent followed its instructions in this call.');
  }
  turn.title('A caller who got no help');
  const isFixed = instructionOf(turn.app).includes(KEPT_ROUTE);
  await stage.say(
    'A cash machine had kept the caller’s card. **Front Desk** sends only lost, stolen and damaged cards to **Lost Cards**, so it turned the caller away and then handed them to a person. The card was never locked.',
    '',
    isFixed ? 'The draft already has a line for this.' : 'One more line in its instruction would fix that.',
  );
  turn.suggest(isFixed ? 'Run the evaluations' : 'Fix it');
};

export const regressionTest: Scene = async (stage) => {
  const { turn } = stage;
  await stage.think('Writing the Evaluation', 'I will keep the caller’s turns, and expect a transfer to Lost Cards.');
  if (!JSON.stringify(turn.session.messages).includes(NO_HELP))
    return stage.say(
      'The real Arc would write that evaluation. I am scripted, and know only the one for a card that a cash machine has kept.',
    );
  const golden = { turns: [{ steps: [{ userInput: { text: KEPT_CARD } }] }] };
  if (!turn.change(EVALUATION, { displayName: 'A cash machine kept the card', golden })) return stage.say(LOCKED);
  await stage.say('I saved the call as an evaluation. It expects a transfer to **Lost Cards**.');
  turn.suggest('Fix it');
};

export const testChatReview: Scene = async (stage) => {
  const { turn } = stage;
  await stage.think('Reading the Test Chat', 'I am comparing each answer with the instructions.');
  if (!turn.message.includes(NO_HELP)) return stage.say('The agent followed its instructions in this chat.');
  await stage.say(
    '**Front Desk** turned the caller away, because no line of its instruction covers their request. The real Arc would write that line. I am scripted, and know only the one for a card that a cash machine has kept.',
  );
  turn.suggest('Fix it');
};

export const fix: Scene = async (stage) => {
  const { turn } = stage;
  await stage.think('Editing the Instruction', 'I will add one line and keep the rest.');
  await stage.tool('list_agents', { args: { parent: turn.app.name } });
  if (turn.message.includes('Order a replacement') && (await mendReplacement(stage))) return stage.suggest('evaluate');
  const instruction = instructionOf(turn.app);
  if (instruction.includes(KEPT_ROUTE)) await stage.say('The draft has that fix already.');
  else if (turn.change(ROOT_AGENT, { instruction: instruction.replace(LOST_ROUTE, `${LOST_ROUTE}\n${KEPT_ROUTE}`) }))
    await stage.say('**Front Desk** now sends a card that a cash machine has kept to **Lost Cards**.');
  else await stage.say(LOCKED);
  return stage.suggest('evaluate');
};
