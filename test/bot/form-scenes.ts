import { expect } from 'vitest';
import type { SeenMessage } from '../../src/sandbox/slack/index.js';
import { periods } from '../journal/exporting.js';
import { releasing } from '../releases/releasing.js';
import { personal } from '../sign-in/personal.js';
import { staging } from '../stages/staging.js';
import { world, type World } from '../world.js';
import { approving } from './approving.js';

export interface Scene {
  w: World;
  user: string;
  press: (user?: string) => Promise<unknown>;
}

const pressing = (w: World, message: SeenMessage, label: string, user = 'UEDITOR'): Scene => ({
  w,
  user,
  press: (by = user) => w.slack.click(message, label, by),
});

export async function replying() {
  const w = await approving();
  return pressing(w, await w.offering(w.ask('ask first', 'UMEMBER'), 'Reply…'), 'Reply…');
}

export async function shortcut(): Promise<Scene> {
  const w = await world();
  const message = w.slack.say({ text: 'Refunds fail', user: 'UMEMBER' });
  await message.acked;
  return { w, user: 'UEDITOR', press: (user) => w.slack.shortcut(message, 'ask_about', user) };
}

async function onRelease(label: string, user: string) {
  const w = await releasing({}, { evaluations: true });
  await w.edit('New.');
  return pressing(w, (await w.request()).request, label, user);
}

/** Every form, by something that it shows. */
export const FORMS: Record<string, () => Promise<Scene>> = {
  'Your reply': replying,
  'Refunds fail': shortcut,
  'Why should it go live': () => onRelease('Approve', 'ULEAD'),
  'A note or a ticket': () => onRelease('Add a note…', 'UMEMBER'),
  async 'What does the caller say?'() {
    const w = await approving();
    return pressing(w, await w.offering(w.ask('change'), 'Try it'), 'Try it');
  },
  async 'Who should decide?'() {
    const w = await approving({ approvals: undefined, editors: ['*'] });
    await w.slack.click(await w.offering(w.inDm('ask first'), 'Ask for approval'), 'Ask for approval', 'UMEMBER');
    return pressing(w, await w.told('UMEMBER', 'Whom do you want'), 'Choose somebody…', 'UMEMBER');
  },
  async 'Both days count'() {
    const w = await approving();
    return pressing(w, await periods(w), 'Dates…');
  },
  async 'One name = value'() {
    const w = await world();
    await w.slack.command('/arc try hello');
    await expect.poll(() => w.slack.history()).toHaveLength(1);
    return pressing(w, await w.offering(w.slack.history()[0], 'Set variables'), 'Set variables');
  },
  async 'Make prod like dev'() {
    const w = await staging();
    w.fix();
    return pressing(w, await w.diff(), 'Carry over', 'UMEMBER');
  },
  async Address() {
    const w = await personal({ env: { ARC_PUBLIC_URL: undefined } });
    await w.newLink();
    return pressing(w, w.slack.ephemerals('UEDITOR').at(-1)!, 'Paste the address');
  },
};
