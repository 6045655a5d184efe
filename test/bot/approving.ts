import { expect } from 'vitest';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { arcYml } from '../arc-yml.js';
import { world, type WorldOptions } from '../world.js';
import { changing } from './changing.js';

/** A production app that UEDITOR and ULEAD edit and UMEMBER may ask about, with the approvals channel CAPPROVALS. */
export async function approving(rules = {}, options: WorldOptions = {}) {
  const prod = {
    app: DEFAULT_APP,
    production: true,
    editors: ['UEDITOR', 'ULEAD'],
    users: ['UMEMBER', 'UOTHER'],
    approvals: 'CAPPROVALS',
    ...rules,
  };
  const env = { ARC_APP: '', ARC_EDITORS: '', ARC_CONFIG: arcYml({ apps: { prod } }), ...options.env };
  const w = await world({ ...options, env, google: { script: changing, ...options.google } });
  w.slack.addPerson({ id: 'ULEAD', name: 'Lead' });
  w.slack.addChannel('CAPPROVALS');
  const posts = (channel = 'CAPPROVALS') => w.slack.history(channel).map(({ text }) => text);
  const having = (label: string, channel: string) =>
    w.slack.history(channel).findLast(({ buttons }) => buttons.some((button) => button.label === label));
  return {
    ...w,
    posts,
    /** Waits for a message at the top of a channel with this button. */
    async copy(label = 'Approve', channel = 'CAPPROVALS') {
      await expect.poll(() => having(label, channel)).toBeDefined();
      return having(label, channel)!;
    },
    heard: (wanted: string | RegExp, channel?: string) => expect.poll(() => posts(channel).join('\n')).toMatch(wanted),
    inDm: (text: string, user = 'UMEMBER') => w.slack.say({ text, user, channel: w.slack.dm(user) }),
    answers: () => w.google.turns.flatMap(({ request: { answer } }) => (answer ? [answer.confirmed] : [])),
  };
}
