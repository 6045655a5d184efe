import type { z } from 'zod';
import { blockSchema } from './block-schema.js';
import { expandedCount } from './markdown.js';
import { refuse, Refusal } from './refusal.js';
import type { Block } from './types.js';
import { textOf } from './visible-text.js';

export const MARKDOWN_CHARS = 12_000;
export const MESSAGE_BLOCKS = 50;
const VIEW_BLOCKS = 100;
const TABLE_CHARS = 10_000;
const ALL_BLOCKS_CHARS = 13_200;
const CONTROL = /button|select|input|picker|overflow|checkboxes/;

/** Every node under these, parents first. */
export function* walk(value: unknown): Generator<Block> {
  if (typeof value !== 'object' || value === null) return;
  if (!Array.isArray(value)) yield value as Block;
  for (const child of Object.values(value)) if (typeof child === 'object') yield* walk(child);
}

export function controlsOf(block: Block): Block[] {
  return [...walk(block)].filter((node) => node !== block && CONTROL.test(node.type ?? ''));
}

export function faultsOf(schema: z.ZodType, value: unknown, pointer: string): string[] {
  const issues = schema.safeParse(value).error?.issues ?? [];
  return issues.map(({ message, path }) => `${message} [json-pointer:${[pointer, ...path.map(String)].join('/')}]`);
}

/** A view's faults come only in the metadata. */
export function refusalFor(code: string, faults: string[]): Refusal {
  const metadata = { response_metadata: { messages: faults.map((fault) => `[ERROR] ${fault}`) } };
  return new Refusal(code, code === 'invalid_arguments' ? metadata : { errors: faults, ...metadata }, faults);
}

export function refuseFaults(code: string, faults: string[]): void {
  if (faults.length > 0) throw refusalFor(code, faults);
}

const repeats = (ids: unknown[]): boolean => new Set(ids.filter(Boolean)).size < ids.filter(Boolean).length;
const lengthOf = (blocks: Block[]): number =>
  blocks.reduce((sum, block) => sum + (typeof block.text === 'string' ? block.text : textOf(block)).length, 0);

/** Refuses what Slack refuses, and returns the blocks as it stores them: with the ids that were left out. */
export function acceptBlocks(value: unknown, surface: 'message' | 'modal' | 'home'): Block[] {
  const inMessage = surface === 'message';
  const [code, root] = inMessage ? ['invalid_blocks', '/blocks'] : ['invalid_arguments', '/view/blocks'];
  if (!Array.isArray(value)) refuse(inMessage ? 'invalid_blocks_format' : code);
  const blocks = value as Block[];
  refuseFaults(
    code,
    blocks.flatMap((block, index) => faultsOf(blockSchema, block, `${root}/${index}`)),
  );

  const faults: string[] = [];
  const check = (wrong: boolean, message: string, pointer = root): void => {
    if (wrong) faults.push(`${message} [json-pointer:${pointer}]`);
  };
  const ofType = (type: string): Block[] => blocks.filter((block) => block.type === type);
  const most = inMessage ? MESSAGE_BLOCKS : VIEW_BLOCKS;
  let count = 0;
  for (const [index, block] of blocks.entries()) {
    const pointer = `${root}/${index}`;
    count += block.type === 'markdown' ? expandedCount(block.text as string) : 1;
    check(repeats(controlsOf(block).map((control) => control.action_id)), 'action_id already exists', pointer);
    check(repeats([...walk(block.tasks)].map((task) => task.task_id)), 'task_id already exists', pointer);
    check(block.type === 'alert' && surface !== 'modal', 'unsupported type: alert', pointer);
    check(block.type === 'markdown' && !inMessage, 'unsupported type: markdown', pointer);
  }
  check(count > most, `no more than ${most} items allowed`);
  check(repeats(blocks.map((block) => block.type !== 'markdown' && block.block_id)), 'block_id already exists');
  check(ofType('data_visualization').length > 2, 'no more than 2 charts allowed');
  check(lengthOf(ofType('table')) > TABLE_CHARS, `tables may hold ${TABLE_CHARS} characters`);
  refuseFaults(code, faults);
  if (lengthOf(ofType('markdown')) > MARKDOWN_CHARS) refuse('msg_blocks_too_long');
  if (inMessage && lengthOf(blocks) > ALL_BLOCKS_CHARS) refuse('msg_blocks_too_long');

  for (const block of blocks) {
    if (block.type === 'markdown') delete block.block_id;
    else block.block_id ??= randomId();
    for (const control of controlsOf(block)) control.action_id ??= randomId();
  }
  return blocks;
}

const randomId = (): string => Math.random().toString(36).slice(2, 10);
