import { expect } from 'vitest';
import type { RunOptions } from '../../src/sandbox/google/evaluation.js';
import type { MessageRef, SeenMessage } from '../../src/sandbox/slack/index.js';
import type { World } from '../world.js';

/** Asks for a run in a new thread, and waits for its result and Arc's comment. */
export async function run(w: World, options: RunOptions, user = 'UEDITOR') {
  w.google.script = async (turn) => {
    if (turn.message === 'run') (await turn.runEvaluations({ outcomes: {}, ...options })).finish();
    turn.text(turn.operationResult ? '**My comment.**' : 'Started.');
  };
  const thread = w.ask('run', user);
  await w.finished(thread, 2);
  return { thread, result: await w.offering(thread, 'All results (CSV)') };
}

export async function fileOf(w: World, thread: MessageRef, result: SeenMessage, user = 'UEDITOR') {
  await w.slack.click(result, 'All results (CSV)', user);
  await expect.poll(() => w.slack.files(thread)).toHaveLength(1);
  return String(w.slack.files(thread)[0].bytes);
}
