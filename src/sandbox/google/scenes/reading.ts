import type { App } from '../app.js';
import type { Resource } from '../resource.js';
import type { Session } from '../session.js';
import { greetingOf } from './changing.js';
import { PROMPTS, worksOver, type DemoPrompt } from './prompts.js';
import { table, textOf, type Scene } from './stage.js';

function toolsOf(app: App, agent: Resource): string {
  const names: unknown[] = Array.isArray(agent.tools) ? agent.tools : [];
  const used = app.list('tools').filter(({ name }) => names.includes(name));
  return used.map(({ displayName }) => `\`${displayName}\``).join(', ') || 'none';
}

const namesOf = (resources: Resource[]): string => resources.map(({ displayName }) => displayName).join(', ');

export const explain: Scene = async (stage) => {
  const { app } = stage.turn;
  const agents = app.list('agents');
  await stage.think('Reading the App', 'I am listing the agents and tools to see how a call moves between them.');
  await stage.tool('list_agents', { args: { parent: app.name }, response: { agents } });
  await stage.tool('list_tools', { args: { parent: app.name } });
  await stage.say(
    `**${app.displayName}** answers a bank's card line with ${agents.length} agents.`,
    '',
    table(
      ['Agent', 'What it does', 'Tools'],
      agents.map((agent) => [agent.displayName, textOf(agent.description), toolsOf(app, agent)]),
    ),
    '',
    '### Worth knowing',
    `- Callers first hear: *"${greetingOf(app)}"*`,
    `- Guardrails: ${namesOf(app.list('guardrails')) || 'none'}.`,
    `- ${app.list('evaluations').length} evaluations cover the main paths.`,
  );
  stage.turn.title(`Tour of ${app.displayName}`);
  stage.suggest('greeting', 'evaluate', 'design');
};

export const design: Scene = async (stage) => {
  const { turn } = stage;
  await stage.think('Drafting the Design', 'I am fitting a travel notice agent in beside the present ones.');
  await stage.tool('list_agents', { args: { parent: turn.app.name } });
  turn.emit({ turnMetadata: { contractRelated: true, contractStreamingPhase: 'DRAFTING' } });
  const document = [
    '# Travel Notices: design',
    `An addition to ${turn.app.displayName}, beside ${namesOf(turn.app.list('agents'))}.`,
    '## Goal',
    'A verified caller registers a trip, so that payments abroad are not refused.',
    '## Conversation',
    '1. Ask for the countries and the dates.\n2. Read them back.\n3. Save the notice and confirm it.',
    '## Tools',
    table(['Tool', 'Input'], [['`add_travel_notice`', 'card, countries, first day, last day']]),
    '## Open point',
    'Should a trip of more than 90 days go to a person?\n',
  ];
  turn.artifact('travel_notices_tdd.md', document.join('\n\n'));
  turn.emit({ turnMetadata: { contractRelated: true } });
  await stage.say(
    'I have drafted the design for a **Travel Notices** agent. It needs one new tool, `add_travel_notice`.',
    '',
    'One point is open: whether long trips should go to a person. Nothing in the app has changed.',
  );
  turn.title('Travel notice agent design');
  stage.suggest('questions', 'explain');
};

const CHECKS = [
  'A caller may interrupt here, so the agent should pick up where it was and not start over.',
  'Nothing says what to do after silence. One reminder and then a polite goodbye would do.',
  'Digits are easily misheard on a phone line, so any number should be read back before it is used.',
  'If a tool times out at this point, the caller needs to hear that, and be offered a person.',
];

export const review: Scene = async (stage) => {
  const { turn } = stage;
  await stage.think('Planning a Full Review', 'I will go through each instruction, line by line.');
  turn.title('Line-by-line review');
  const slowly = (text: string): Promise<void> => turn.stream(text, { size: 30, pauseMs: stage.ms(350) });
  await slowly('Here is every instruction, line by line. This takes a while, so stop me when you have enough.\n');
  for (const agent of turn.app.list('agents')) {
    await slowly(`\n### ${agent.displayName}\n`);
    for (const [index, line] of textOf(agent.instruction).split('\n').entries()) {
      await slowly(`\n> ${line}\n\n${CHECKS[index % CHECKS.length]} ${CHECKS[(index + 2) % CHECKS.length]}\n`);
    }
  }
  stage.suggest('greeting', 'evaluate');
};

export const inventory: Scene = async (stage) => {
  const { turn } = stage;
  const kinds = ['agents', 'tools', 'guardrails', 'evaluations'] as const;
  await stage.think('Counting the Resources', 'I am putting the figures into a form that a program can read.');
  turn.typedPayload({
    type: 'app_inventory',
    displayName: 'Inventory',
    value: Object.fromEntries(kinds.map((kind) => [kind, turn.app.list(kind).length])),
  });
  turn.typedPayload({ type: 'agent_list', displayName: 'Agents', value: { agents: turn.app.list('agents') } });
  await stage.say(
    'I made two pieces of structured data: a small **Inventory**, and the full list of **Agents**.',
    'The session keeps both, so `@Arc export` includes them.',
  );
  turn.title('Inventory of the app');
  stage.suggest('explain', 'audit');
};

/** The sessions whose last try ran out of quota. Their next one succeeds, as it would a minute later. */
const outOfQuota = new WeakSet<Session>();

export const quota: Scene = async (stage) => {
  const { turn } = stage;
  await stage.think('Gathering Conversations', 'I am collecting recent calls to summarise.');
  if (outOfQuota.delete(turn.session)) {
    await stage.say('This time the quota held. Most calls are about lost cards, and disputes come second.');
    turn.title('Summary of recent calls');
    return stage.suggest('explain', 'evaluate');
  }
  await stage.say('I began with the calls about lost cards, which make up most of the traffic.');
  outOfQuota.add(turn.session);
  turn.error('RESOURCE_EXHAUSTED', "Quota exceeded for 'Generative operations per minute'.");
};

export const fallback: Scene = async (stage) => {
  const typeable = Object.values<DemoPrompt>(PROMPTS).filter(
    (prompt) => !prompt.forwards && !prompt.channel && worksOver(stage.turn.request.transport, prompt),
  );
  await stage.think('Checking My Script', 'I am looking for a scene that fits this message.');
  await stage.say(
    'I am a scripted stand-in for Arc, and I have no answer for that. I do know these:',
    '',
    ...typeable.map(({ text }) => `- ${text}`),
    '',
    'You can also attach a file, or forward me a message.',
  );
  stage.suggest('explain', 'greeting', 'evaluate');
};
