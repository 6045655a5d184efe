export type Transport = 'stream' | 'poll';

export interface DemoPrompt {
  label: string;
  text: string;
  /** A colleague's message, which is forwarded with the text. */
  forwards?: string;
  /** It works only in this channel. */
  channel?: string;
  /** It needs a card or option questions, and runAssistant carries neither. */
  needsStream?: true;
}

export const SECOND_APP = 'projects/demo-live/locations/us/apps/card-support';
export const BAD_VERSION = 'Shorter chats';

export const PROMPTS = {
  tour: {
    label: 'Tour: from a bad call to a release',
    text: '/arc calls prod',
    channel: 'CGENERAL',
    needsStream: true,
  },
  rollout: {
    label: 'Tour: catch a bad version at 10%',
    text: 'Make Disputes more careful',
    channel: 'CPRODUCTION',
    needsStream: true,
  },
  explain: { label: 'Explain the app', text: 'Explain this app' },
  design: { label: 'Write a design document', text: 'Write a design document for a travel notice agent' },
  review: { label: 'A long answer to stop', text: 'Review every agent in depth' },
  greeting: { label: 'Change the greeting', text: 'Change the greeting to something warmer', needsStream: true },
  tighten: { label: 'A change with no card', text: 'Tighten the card number guardrail' },
  release: { label: 'Release to the phone line', text: 'Release the draft to the phone line', needsStream: true },
  question: { label: 'One question', text: 'Help me choose a tone of voice', needsStream: true },
  questions: { label: 'Several questions', text: 'Plan a new agent with me', needsStream: true },
  choices: { label: 'A multi-choice card', text: 'Work out a handover rule with me', needsStream: true },
  evaluate: { label: 'Run the evaluations', text: 'Run the evaluations' },
  audit: { label: 'A detached job', text: 'Audit the instructions in the background' },
  inventory: { label: 'Structured data', text: 'Take an inventory as structured data' },
  forwarded: {
    label: 'A forwarded message',
    text: 'Which agent should look into this?',
    forwards: 'A caller with a lost card had to give their details twice this morning.',
  },
  quota: { label: 'A failure', text: 'Show me a quota failure' },
} satisfies Record<string, DemoPrompt>;

export function worksOver(transport: string, prompt: DemoPrompt): boolean {
  return transport === 'stream' || !prompt.needsStream;
}

/** The prompts that the demo offers. */
export function demoPrompts(transport: Transport): DemoPrompt[] {
  return Object.values(PROMPTS).filter((prompt) => worksOver(transport, prompt));
}
