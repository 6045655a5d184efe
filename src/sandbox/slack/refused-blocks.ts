import type { Block, FaultHook } from './types.js';

const CODES = { blocks: 'invalid_blocks', chunks: 'invalid_chunks', view: 'invalid_arguments' };

/** Every node under this one, with its JSON pointer. */
function* pointed(value: unknown, pointer: string): Generator<[Block, string]> {
  if (typeof value !== 'object' || value === null) return;
  if (!Array.isArray(value)) yield [value as Block, pointer];
  for (const [key, child] of Object.entries(value)) yield* pointed(child, `${pointer}/${key}`);
}

/**
 * For `onCall`: a Slack with a rule that the sandbox does not know. Whichever way blocks arrive, each node for which
 * `ruleAgainst` names a rule is refused with its pointer.
 *
 *     slack.onCall(refusingBlocks(({ type }) => type === 'context' && 'unsupported type: context'));
 */
export function refusingBlocks(ruleAgainst: (node: Block) => string | false | undefined): FaultHook {
  return ({ args }) => {
    for (const [name, error] of Object.entries(CODES)) {
      const given = args[name];
      const nodes = [...pointed(typeof given === 'string' ? JSON.parse(given) : given, `/${name}`)];
      const faults = nodes.flatMap(([node, pointer]) => {
        const rule = ruleAgainst(node);
        return rule ? [`${rule} [json-pointer:${pointer}]`] : [];
      });
      if (faults.length > 0) return { error, faults };
    }
    return undefined;
  };
}
