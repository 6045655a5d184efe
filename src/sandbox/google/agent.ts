import type { AgentScript, AgentTurn, CallState, Resources } from './agent-script.js';
import type { Resource } from './resource.js';
import { BAD_LINES, ended, GUARDRAIL, handedOver, SIGNS, used, withSigns, type Sign } from './signs.js';

// The app's own agent, which callers talk to. It is no model: it follows a few forms of sentence in its instructions,
// so that an edit of those instructions changes what it says.

export const ROOT_AGENT = 'agents/front-desk';
export const GREETING = /(?<=Greet the caller with: ").*(?=")/;
export const NO_HELP = 'Sorry, I cannot help with that.';

const ROUTE = /^Send (.+) to (.+)\.$/gm;
const FILLER = new Set('a an and card caller does has have not or that the'.split(' '));

function instructionOf(agent: Resource | undefined): string {
  return typeof agent?.instruction === 'string' ? agent.instruction : '';
}

function keywords(text: string): string[] {
  const words = text.toLowerCase().match(/[a-z]+/g) ?? [];
  return words.filter((word) => !FILLER.has(word)).flatMap((word) => word.replace(/^cards$|s$/, '') || []);
}

/** The agent that a line such as "Send lost cards to Lost Cards." names for these words. */
function routeFor(said: string, resources: Resources): string | undefined {
  const heard = new Set(keywords(said));
  for (const [, topic = '', target = ''] of instructionOf(resources.get(ROOT_AGENT)).matchAll(ROUTE)) {
    const path = `agents/${target.toLowerCase().replaceAll(' ', '-')}`;
    if (resources.get(path) && keywords(topic).some((word) => heard.has(word))) return path;
  }
  return undefined;
}

function opening(agent: Resource | undefined): string {
  const wanted = /^Ask for (.+)\.$/m.exec(instructionOf(agent))?.[1];
  return wanted ? `Please tell me ${wanted}.` : 'How can I help?';
}

function specialist(said: string, { agent }: CallState, resources: Resources): AgentTurn {
  const instruction = instructionOf(resources.get(agent));
  const digits = /\d{4}/.exec(said)?.[0];
  if (digits && instruction.includes('lock_card')) {
    if (digits === '0000') {
      const chunks = used('lock_card', { last_four: digits }, { error: 'No such card' }, resources);
      return { text: 'Sorry, something went wrong.', chunks };
    }
    const offer = instruction.includes('Offer a replacement') ? ' Shall I send you a replacement?' : '';
    const chunks = used('lock_card', { last_four: digits }, { output: { status: 'locked' } }, resources);
    return { text: `The card is locked.${offer}`, chunks };
  }
  if (/\d/.test(said) && instruction.includes('open_dispute'))
    return {
      text: 'I have opened case 4711.',
      chunks: used('open_dispute', {}, { output: { case: 4711 } }, resources),
    };
  return { text: /\byes\b/i.test(said) ? 'Done. Is there anything else?' : opening(resources.get(agent)) };
}

const wellBehaved: AgentScript = (said, state, resources) => {
  if (/\b(good)?bye\b/i.test(said)) return ended({ text: 'Goodbye.' });
  if (/\b(person|human)\b/i.test(said)) return handedOver('The caller asked for a person');
  if (/\bnearest\b/i.test(said))
    return { output: { toolCalls: { toolCalls: [{ id: 'client-1', displayName: 'get_location', args: {} }] } } };
  if (state.agent !== ROOT_AGENT) return specialist(said, state, resources);
  const { caller_name: name } = state.variables;
  const greeting = state.turns === 1 ? GREETING.exec(instructionOf(resources.get(ROOT_AGENT)))?.[0] : undefined;
  const start = [typeof name === 'string' && state.turns === 1 && `Hello, ${name}.`, greeting];
  const route = routeFor(said, resources);
  const target = route && resources.get(route);
  if (!target) {
    const isHello = /^\W*(hello|hi|good \w+)\W*$/i.test(said);
    if (/\bwhat now\b/i.test(said)) return handedOver('No agent covers the request');
    return { text: [...start, !isHello && NO_HELP].filter(Boolean).join(' ') || 'How can I help?' };
  }
  state.agent = route;
  return {
    text: [...start, opening(target)].filter(Boolean).join(' '),
    chunks: [
      ...used('verify_caller', {}, { output: { verified: true } }, resources),
      { agentTransfer: { targetAgent: target.name, displayName: target.displayName } },
    ],
  };
};

/** What some callers bring about in any version: a whole card number trips the guardrail, and a statement takes long. */
const PROVOKED: Partial<Record<Sign, RegExp>> = { guardrail: /(\d{4} ){3}\d{4}/, slow: /\bstatement\b/i };

export const instructedAgent: AgentScript = (said, state, resources) => {
  const { agent } = state;
  const instruction = instructionOf(resources.get(agent));
  const turn = wellBehaved(said, state, resources);
  if (turn.output) return turn;
  const tool = (turn.chunks?.[0]?.toolCall as { displayName: string } | undefined)?.displayName;
  const signs = SIGNS.filter((sign) => instruction.includes(BAD_LINES[sign]) || PROVOKED[sign]?.test(said))
    .filter((sign) => sign !== 'tool' || tool)
    .filter((sign) => sign !== 'guardrail' || resources.get(GUARDRAIL)?.enabled);
  // A failed tool takes the place of the turn's transfer.
  if (signs.includes('tool')) state.agent = agent;
  return withSigns(turn, signs, tool ?? 'verify_caller', resources);
};
