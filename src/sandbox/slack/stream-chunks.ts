import { z } from 'zod';
import { acceptBlocks, faultsOf, MESSAGE_BLOCKS, refuseFaults } from './block-kit.js';
import { taskStatus } from './block-schema.js';
import { plainRichText } from './mrkdwn.js';
import type { Block } from './types.js';
import { textOf } from './visible-text.js';

const short = z.string().max(256);
const chunksSchema = z.array(
  z.discriminatedUnion('type', [
    z.object({ type: z.literal('markdown_text'), text: z.string() }),
    z.object({ type: z.literal('plan_update'), title: short.min(1) }),
    z.object({ type: z.literal('blocks'), blocks: z.array(z.unknown()) }),
    z.object({
      type: z.literal('task_update'),
      id: z.string().min(1),
      title: short.min(1),
      status: taskStatus,
      details: short.optional(),
      output: short.optional(),
    }),
  ]),
);

export type Chunk = z.infer<typeof chunksSchema>[number];

export function acceptChunks(value: unknown): Chunk[] {
  refuseFaults('invalid_chunks', faultsOf(chunksSchema, value, '/chunks'));
  return value as Chunk[];
}

/** Title and status are replaced; details and output grow. */
function withTask(cards: Block[], chunk: Chunk & { type: 'task_update' }): Block[] {
  const before = cards.find((card) => card.task_id === chunk.id);
  const grown = (field: 'details' | 'output'): Block | undefined => {
    const text = textOf(before?.[field]) + (chunk[field] ?? '');
    return text ? plainRichText(text) : undefined;
  };
  const { id, title, status } = chunk;
  const card = { type: 'task_card', task_id: id, title, status, details: grown('details'), output: grown('output') };
  return before ? cards.with(cards.indexOf(before), card) : [...cards, card];
}

function withPlan(blocks: Block[], change: (plan: Block) => Block): Block[] {
  const plan = blocks.find((block) => block.type === 'plan');
  if (!plan) return [...blocks, change({ type: 'plan', title: 'Tasks', tasks: [] })];
  return blocks.with(blocks.indexOf(plan), change(plan));
}

export function withChunk(blocks: Block[], chunk: Chunk, asPlan: boolean): Block[] {
  if (chunk.type === 'blocks') return [...blocks, ...acceptBlocks(chunk.blocks.slice(0, MESSAGE_BLOCKS), 'message')];
  if (chunk.type === 'plan_update') return withPlan(blocks, (plan) => ({ ...plan, title: chunk.title }));
  if (chunk.type === 'task_update') {
    if (!asPlan) return withTask(blocks, chunk);
    return withPlan(blocks, (plan) => ({ ...plan, tasks: withTask(plan.tasks as Block[], chunk) }));
  }
  if (chunk.text === '') return blocks;
  const last = blocks.at(-1);
  if (last?.type !== 'markdown') return [...blocks, { type: 'markdown', text: chunk.text }];
  return blocks.with(-1, { type: 'markdown', text: textOf(last.text) + chunk.text });
}

/** The end of a stream turns its unfinished tasks into errors. */
export function withTasksEnded(blocks: Block[]): Block[] {
  return blocks.map((block) => {
    if (block.type === 'plan') return { ...block, tasks: withTasksEnded((block.tasks ?? []) as Block[]) };
    return block.type === 'task_card' && block.status !== 'complete' ? { ...block, status: 'error' } : block;
  });
}
