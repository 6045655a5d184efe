import type { MessageRef } from '../../../../src/sandbox/slack/index.js';
import type { Release } from '../release.js';

/** The call takes effect, and its answer never comes. */
export const ANSWER_LOST = { after: true, delayMs: 3_600_000 };

export async function begin(release: Release, text = 'slow', channel = 'CGENERAL') {
  const thread = release.ask(text, 'UEDITOR', channel);
  await release.shown(thread, 'Begun.');
  return thread;
}

export async function offer(release: Release, text: string, label: string, user = 'UEDITOR') {
  const thread = release.ask(text, user);
  await release.offering(thread, label);
  return thread;
}

export async function previewUndo(release: Release) {
  const thread = await offer(release, 'change', 'Undo');
  await release.press(thread, 'Undo');
  await release.offering(thread, 'Restore');
  return thread;
}

export async function openForm(release: Release, text: string, label: string) {
  await release.press(await offer(release, text, label), label);
  await release.until('a form', () => release.slack.modal());
}

export async function answered(release: Release, text = 'hello', user = 'UEDITOR') {
  const thread = release.ask(text, user);
  await release.shown(thread, 'Worked for');
  return thread;
}

export async function promptToForget(release: Release) {
  const thread = await answered(release);
  release.say({ text: '@Arc forget', thread });
  await release.offering(thread, 'Forget');
  return thread;
}

/** Confirms an Undo, and waits until the release follows its operation. */
export async function startRestore(release: Release, thread: MessageRef) {
  await release.press(thread, 'Restore');
  await release.called('operations.get');
}

export async function undo(release: Release) {
  const thread = await previewUndo(release);
  await startRestore(release, thread);
  release.meanwhile('finish the job');
  await release.shown(thread, 'Undone by');
}

/** Has #feed watch the app. */
export async function watch(release: Release) {
  await release.slack.command('/arc watch', { channel: 'CFEED' });
  await release.heard('to follow', 'CFEED');
}
