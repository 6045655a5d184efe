import { z } from 'zod';

/** What Slack found wrong with a call. It holds nothing that a person or Arc wrote, so it can be logged. */
export interface Fault {
  /** Such as `/blocks/1/text/text`. Empty if Slack named no place. */
  pointer: string;
  rule: string;
  /** The type of the block there. */
  block?: string;
}

const MOST_FAULTS = 10;
const MOST_CHARS = 200;

/** `blocks.validate` gives objects, and other methods lines that end in the pointer. */
const item = z.union([z.string(), z.object({ pointer: z.string(), message: z.string() })]);
const list = z.array(item).catch([]);
const refusal = z.object({ errors: list, response_metadata: z.object({ messages: list }).optional().catch(undefined) });

const MARK = '[json-pointer:';
const POINTER = /^(\/[a-z\d_.]+)*$/;

/** Rules that Slack is known to name. What follows a colon here is a name from Block Kit. */
const KNOWN_RULES = [
  /^(missing required field|invalid additional property|unsupported type): [a-z_]+$/,
  /^must be (less|more) than \d+ characters/,
  /^(no more than \d+ items allowed|must provide at least \d+ items)/,
  /^(failed to match all allowed schemas|must be a valid enum value|must provide an? (string|object|array|number))/,
];

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value ? Object.values(value).flatMap(textsIn) : [];
}

/** Slack can quote only what it was sent. So of any other rule, only words that were not sent are kept. */
function ruleIn(sentence: string, sent: string): string {
  const known = KNOWN_RULES.map((rule) => rule.exec(sentence)?.[0]).find(Boolean);
  if (known) return known;
  const words = sentence.split(/\s+/).map((word) => {
    const bare = /^`?([a-z_]+|\d+)`?[:,.]?$/i.exec(word)?.[1];
    return bare && !sent.includes(bare.toLowerCase()) ? word : '…';
  });
  return words.filter((word, at) => word !== '…' || words[at - 1] !== '…').join(' ');
}

function split(line: string): { pointer: string; message: string } {
  const at = line.endsWith(']') ? line.lastIndexOf(MARK) : -1;
  const pointer = at < 0 ? '' : line.slice(at + MARK.length, -1);
  return { pointer, message: (at < 0 ? line : line.slice(0, at)).replace(/^\[ERROR\]/, '') };
}

function blockAt(pointer: string, args: object): string | undefined {
  const { blocks, view }: { blocks?: { type: string }[]; view?: { blocks: { type: string }[] } } = args;
  const index = /^(?:\/view)?\/blocks\/(\d+)/.exec(pointer)?.[1];
  return index && (view?.blocks ?? blocks)?.[Number(index)]?.type;
}

/** The faults in the `body` of Slack's refusal of a call with these `args`. */
export function faultsIn(body: unknown, args: object): Fault[] {
  const { errors = [], response_metadata: metadata } = refusal.safeParse(body).data ?? {};
  const lines = errors.length > 0 ? errors : (metadata?.messages ?? []);
  const items = lines.filter((each) => typeof each !== 'string' || !each.startsWith('[WARN]')).slice(0, MOST_FAULTS);
  const sent = items.length > 0 ? textsIn(args).join('\n').toLowerCase() : '';
  return items.map((each) => {
    const { pointer: given, message } = typeof each === 'string' ? split(each) : each;
    const pointer = given.length <= MOST_CHARS && POINTER.test(given) ? given : '';
    return { pointer, rule: ruleIn(message.trim().slice(0, MOST_CHARS), sent), block: blockAt(pointer, args) };
  });
}

/** Such as `chat.postMessage.blocks[].text`: the same fault has the same path in any block. */
export function pathOf(method: string, pointer: string): string {
  return method + pointer.replace(/\/\d+/g, '[]').replaceAll('/', '.');
}
