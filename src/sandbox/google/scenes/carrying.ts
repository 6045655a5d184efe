import type { App } from '../app.js';
import type { Session } from '../session.js';
import type { Turn } from '../turn.js';
import { textOf, type Scene, type Stage } from './stage.js';

const DIFFERENCES = /^<(differences-\w+)>\n([^]*)^<\/\1>$/m;
const INSTRUCTION = /^# Update agent ("(?:[^"\\]|\\.)*").*\n(?:[-+@ ].*\n)*?@@ instruction @@\n((?:[-+ ] .*\n)+)/gm;

interface Edit {
  name: string;
  path: string;
  instruction: string;
}

/** The edits that wait behind a card. */
const WAITING = new WeakMap<Session, { cardId: string; edits: Edit[] }>();

/** Undefined if the instruction lacks the lines that the diff expects. */
function patched(instruction: string, diff: string): string | undefined {
  let text = `\n${instruction}\n`;
  for (const hunk of diff.split(/^ {2}…\n/m)) {
    const lines = hunk.split('\n').filter(Boolean);
    const without = (sign: string): string =>
      `\n${lines.flatMap((line) => (line.startsWith(sign) ? [] : line.slice(2))).join('\n')}\n`;
    if (!text.includes(without('+'))) return undefined;
    text = text.replace(without('+'), () => without('-'));
  }
  return text.slice(1, -1);
}

function editsIn(app: App, differences: string): Edit[] {
  return [...differences.matchAll(INSTRUCTION)].flatMap(([, quoted = '""', diff = '']) => {
    const agent = app.list('agents').find(({ displayName }) => displayName === JSON.parse(quoted));
    const instruction = agent && patched(textOf(agent.instruction), diff);
    if (!agent || instruction === undefined) return [];
    return { name: agent.displayName, path: agent.name.slice(app.name.length + 1), instruction };
  });
}

/** A card covers one call, so each edit gets its own. */
async function askFor(stage: Stage, edits: Edit[]): Promise<void> {
  const { turn } = stage;
  const cardId = turn.card({ tool: 'update_agent' });
  if (cardId) WAITING.set(turn.session, { cardId, edits });
  else await stage.say('That change needs an approval, which this client cannot give. Nothing changed.');
}

const asked: Scene = async (stage) => {
  const { turn } = stage;
  await stage.think('Reading the Differences', 'I am finding each resource by its display name.');
  await stage.tool('list_agents', { args: { parent: turn.app.name } });
  const edits = editsIn(turn.app, DIFFERENCES.exec(turn.message)?.[2] ?? '');
  if (edits.length === 0)
    return stage.say(
      'The real Arc would make these changes. I am scripted, and can carry over only the lines of an instruction.',
    );
  return askFor(stage, edits);
};

function answered([edit, ...rest]: Edit[]): Scene {
  return async (stage) => {
    const { turn } = stage;
    if (!edit || !turn.answer?.confirmed) return stage.say('Understood, I left that as it is.');
    await turn.sleep(stage.ms(600));
    if (!turn.change(edit.path, { instruction: edit.instruction }))
      return stage.say('The app is locked, so I could not change it.');
    await stage.say(`I changed the instruction of **${edit.name}**, and nothing else.`);
    return rest.length > 0 ? askFor(stage, rest) : stage.suggest('evaluate');
  };
}

/** The scene for a request from Carry over, or for the answer to its card. */
export function carrying({ message, answer, session }: Turn): Scene | undefined {
  const waiting = WAITING.get(session);
  if (waiting && answer?.card.confirmationId === waiting.cardId) return answered(waiting.edits);
  return DIFFERENCES.test(message) ? asked : undefined;
}
