import { describe, expect, test } from 'vitest';
import { DEFAULT_APP, type Turn } from '../../src/sandbox/google/index.js';
import { arcYml } from '../arc-yml.js';
import { world, type World } from '../world.js';
import {
  announcing,
  asking,
  askingWhy,
  commanding,
  confirming,
  exporting,
  frozen,
  home,
  inTestChat,
  nativeStop,
  PEOPLE,
  pressing,
  pressingCopy,
  replyForm,
  replying,
  retrying,
  SHARE,
  sharing,
  shortcut,
  toldTo,
  tryingIt,
  typing,
  watched,
  type Scene,
  type Stage,
} from './access-scenes.js';

// Every action, tried by every kind of person, on every kind of app.

type Kind = keyof typeof PEOPLE;
type Circle = 'the asker' | 'editors' | 'owners' | 'testers' | 'users' | 'users of the bot';

const OWN_RULES = {
  app: DEFAULT_APP,
  editors: ['UEDITOR', 'SLEADS'],
  users: ['UMEMBER', 'SLISTED'],
  // The approvals channel is not among them: decisions must work there all the same.
  channels: ['CGENERAL', 'CPRIVATE', 'CFEED', 'dm'],
  approvals: 'CAPPROVALS',
};
type Rules = (typeof OWN_RULES & { production?: boolean }) | undefined;
const STAFF = 'UMEMBER SSTAFF';
const APPS: [title: string, rules: Rules, ARC_USERS: string][] = [
  ['an app without arc.yml', undefined, STAFF],
  ['an app with its own rules', OWN_RULES, STAFF],
  ['an app with its own rules and no ARC_USERS', OWN_RULES, ''],
  ['a production app', { ...OWN_RULES, production: true }, STAFF],
];

function membersOf(circle: Circle, rules: Rules): Kind[] {
  if (circle === 'the asker') return ['asker'];
  const everybody: Kind[] = ['editor', 'grouped', 'asker', 'listed', 'member', 'otherAppsEditor'];
  const users = rules ? 4 : 6;
  const testers = rules?.production ? 2 : users;
  const size = { editors: 2, owners: 3, testers, users, 'users of the bot': 6 }[circle];
  return everybody.slice(0, size);
}

function script(turn: Turn) {
  const scenes: Record<string, () => unknown> = {
    slow: () => turn.wait(),
    card: () => turn.card({ tool: 'update_app' }),
    question: () => turn.card({ questions: [{ question: 'Tone?', options: [{ title: 'Warm' }] }] }),
    change: () => turn.change('tools/lock-card', { description: crypto.randomUUID() }),
    deploy: () => turn.deploy('phone-line', crypto.randomUUID()),
    suggest: () => turn.suggest('More'),
  };
  return scenes[turn.answer?.confirmed ? 'change' : turn.message]?.();
}

/** Both groups hold a guest and an outsider, whom no group lets in. */
async function team(rules: Rules, ARC_USERS: string) {
  const other = { app: `${DEFAULT_APP}-other`, users: ['SSTAFF'] };
  const env = rules
    ? { ARC_EDITORS: 'UELSEWHERE', ARC_CONFIG: arcYml({ apps: { ours: rules, other } }) }
    : { ARC_EDITORS: 'UEDITOR, SLEADS' };
  const w = await world({ google: { script }, timing: { feedMs: 80 }, env: { ...env, ARC_USERS } });
  w.google.deploy('phone-line', w.google.saveVersion('Release 1'));
  for (const id of Object.values(PEOPLE)) if (!w.slack.people.has(id)) w.slack.addPerson({ id, name: id });
  const strangers = [PEOPLE.guest, PEOPLE.outsider];
  w.slack.setUserGroup('SLEADS', [PEOPLE.grouped, ...strangers]);
  w.slack.setUserGroup('SSTAFF', [PEOPLE.listed, PEOPLE.member, PEOPLE.otherAppsEditor, ...strangers]);
  // An app's list narrows ARC_USERS, so it does not let in somebody who is not on that.
  w.slack.setUserGroup('SLISTED', [PEOPLE.listed, ...(ARC_USERS ? [PEOPLE.unlisted] : []), ...strangers]);
  w.slack.channels.get('CGENERAL')!.members.add(PEOPLE.outsider);
  w.slack.addChannel('CAPPROVALS').members.add(PEOPLE.outsider);
  return w;
}

const ACTIONS: [string, Circle, Stage][] = [
  ['mention', 'users', asking((w, user) => w.ask(user, user))],
  ['DM', 'users', asking((w, user) => w.slack.say({ text: user, user, channel: w.slack.dm(user) }))],
  ['command with a question', 'users', asking((w, user) => w.slack.command(`/arc ${user}`, { user }))],
  ["reply in somebody's thread", 'users', replying],
  ['shortcut', 'users', shortcut],
  ['suggestion', 'users', pressing('suggest', 'More', /chose/)],
  [
    '/arc help',
    'users of the bot',
    commanding('/arc help', /All commands|What you can do here|Only its editors and listed/),
  ],
  ['/arc apps', 'users of the bot', commanding('/arc apps', /^Apps/)],
  ['/arc status', 'users of the bot', commanding('/arc status', /Your running turns/)],
  ['App Home', 'users of the bot', home],
  ['/arc changes', 'users', commanding('/arc changes', /Recent changes/)],
  ['/arc sessions', 'users', commanding('/arc sessions', /^Sessions/)],
  ['/arc use in a channel', 'editors', announcing(`/arc use ${DEFAULT_APP}`, /now use/)],
  ['/arc use in a DM', 'users', commanding(`/arc use ${DEFAULT_APP}`, /now use/, 'DM')],
  ['/arc digest', 'users', commanding('/arc digest', /last seven days/)],
  ['/arc watch', 'editors', announcing('/arc watch', /to follow/)],
  ['/arc unwatch', 'editors', announcing('/arc unwatch', /no longer|stopped|ended/, watched)],
  ['Ask Arc why', 'users', askingWhy],
  ['/arc freeze', 'editors', commanding('/arc freeze', /Freezing|already frozen/)],
  ['/arc unfreeze', 'editors', announcing('/arc unfreeze', /ended the freeze/, frozen)],
  ['/arc try', 'testers', announcing('/arc try hello', /started a test chat/)],
  ['Try it', 'testers', tryingIt],
  ['message in a test chat', 'testers', inTestChat('@Arc I lost my card', /last four digits/)],
  ['Restart of a test chat', 'testers', inTestChat('Restart', /restarted/)],
  ['Set variables', 'testers', inTestChat('Set variables', /set \w+/)],
  ['Hand to Arc', 'testers', inTestChat('Hand to Arc', /without a written answer/)],
  ['Retry', 'users', retrying],
  ['Approve', 'editors', pressing('card', 'Approve', /Approved by/)],
  ['Decline', 'editors', pressing('card', 'Decline', /Declined by/)],
  ['Withdraw', 'the asker', pressing('card', 'Withdraw', /Withdrawn by/)],
  [SHARE, 'the asker', sharing],
  ['reply to a card', 'editors', replyForm],
  ['answer to a question', 'owners', pressing('question', 'Warm', /Answered by/)],
  ['Undo', 'editors', pressing('change', 'Undo', /Undo: restore/)],
  ['typed undo', 'editors', typing('change', '@Arc undo', /Undo: restore/)],
  ['Restore', 'editors', confirming('change', 'Undo', 'Restore', /Restored by/)],
  ['Roll back', 'editors', pressing('deploy', 'Roll back', /back to/)],
  ['confirming Roll back', 'editors', confirming('deploy', 'Roll back', 'Roll back', /Rolled back by/)],
  ['/arc diff', 'users', commanding('/arc diff', /The draft of/)],
  ['/arc release', 'users', commanding('/arc release', /nothing to release/)],
  ['/arc rollback', 'editors', commanding('/arc rollback', /no way back/)],
  ['Release…', 'users', pressing('change', 'Release…', /asks to release|has just asked|already has an open/)],
  ['Stop button', 'owners', pressing('slow', 'Stop', /Stopped by/)],
  ['typed stop', 'owners', typing('slow', '@Arc stop', /Stopped by/)],
  ['native Stop', 'owners', nativeStop],
  ['export', 'users', exporting],
  ['forget', 'owners', typing('hi', '@Arc forget', /Forget this session/)],
];

const ON_COPIES: typeof ACTIONS = [
  ['Approve on the copy of a card', 'editors', pressingCopy('channel', ['Approve'], /Approved by/)],
  ['Decline on the copy of a card', 'editors', pressingCopy('channel', ['Decline'], /Declined by/)],
  ['Reply on the copy of a card', 'editors', pressingCopy('channel', ['Reply…'], /Answered by/)],
  ['Approve on a card from a DM', 'editors', pressingCopy('DM', ['Approve'], /Approved by/)],
  ['Undo on a receipt from a DM', 'editors', pressingCopy('DM', ['Approve', 'Undo'], /Undo: restore/)],
  ['Restore for a receipt from a DM', 'editors', pressingCopy('DM', ['Approve', 'Undo', 'Restore'], /Restored by/)],
];

/** Those who should be refused go first, so that they can share one scene. */
async function whoMay(w: World, stage: Stage, expected: Kind[]) {
  const others = (Object.keys(PEOPLE) as Kind[]).filter((kind) => !expected.includes(kind));
  const admitted: Kind[] = [];
  let open: Scene | undefined;
  for (const kind of [...others, ...expected]) {
    const user = PEOPLE[kind];
    const scene = (open ??= await stage(w));
    await scene.act(user);
    const wasRefused = () =>
      w.audit('refusal').some((record) => record.user === user) &&
      /Only|not open|only open|not on the list/.test(toldTo(w, user));
    await expect.poll(() => scene.tookEffect(user) || wasRefused(), { message: kind, interval: 10 }).toBe(true);
    if (!scene.tookEffect(user)) continue;
    admitted.push(kind);
    open = undefined;
  }
  return admitted;
}

describe.each(APPS)('on %s', (_, rules, ARC_USERS) => {
  // Only arc.yml can name an approvals channel.
  test.each(rules ? [...ACTIONS, ...ON_COPIES] : ACTIONS)(
    '%s is open to %s and to nobody else',
    async (_action, circle, stage) => {
      const expected = membersOf(circle, rules);
      expect(await whoMay(await team(rules, ARC_USERS), stage, expected)).toEqual(expected);
    },
  );
});
