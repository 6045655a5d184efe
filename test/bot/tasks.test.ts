import { describe, expect, test } from 'vitest';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { releasing } from '../releases/releasing.js';
import { PROD, site, sqlite } from '../store/engine.js';
import { world, type World } from '../world.js';

const BUILD = ['Ask Arc…', 'Try the agent…'];
const CHECK = ['Find bad calls', 'Compare with live', 'See what changed'];
const SHIP = ['Ask for a release', 'Roll back', 'Freeze'];

async function homeOf(w: Pick<World, 'slack'>, user = 'UEDITOR') {
  await w.slack.openTab('home', user);
  await expect.poll(() => w.slack.home(user)?.text).toContain('Apps');
  const on = (app: string) => w.slack.home(user)!.buttons.filter(({ value }) => value?.endsWith(`@${app}`));
  return {
    labels: (app = DEFAULT_APP) => on(app).map(({ label }) => label),
    /** `as` stands in for a button that the person was once shown. */
    press(label: string, app = DEFAULT_APP, as = user) {
      const view = w.slack.home(user)!;
      const row = view.blocks.filter((block) => JSON.stringify(block).includes(`@${app}"`));
      return w.slack.click({ ...view, blocks: row }, label, as);
    },
    says: (wanted: string | RegExp) => expect.poll(() => w.slack.home(user)!.text).toMatch(wanted),
    async form(words: string) {
      await expect.poll(() => w.slack.modal(user)?.text).toContain('This starts a thread');
      const { text, blocks } = w.slack.modal(user)!;
      await w.slack.submit({ [(blocks[0].label as { text: string }).text]: words }, user);
      return text;
    },
  };
}

const posted = (w: Pick<World, 'slack'>, channel: string) =>
  expect.poll(() =>
    w.slack
      .history(channel)
      .map(({ text }) => text)
      .join('\n'),
  );

describe('help', () => {
  test('it has the tasks that this person may do here, and the rest is a press away', async () => {
    const w = await world();
    await w.slack.command('/arc help');
    const help = await w.told('UEDITOR', 'What you can do here');
    expect(help.text.split('\n')).toHaveLength(11);
    expect(help.text).toMatch(/Ask Arc.*\/arc try.*\/arc calls.*\/arc release.*\/arc rollback.*\/arc freeze/s);
    expect(help.text).not.toMatch(/unfreeze|watch/);
    await w.slack.click(help, 'All commands');
    await w.told('UEDITOR', /\/arc unfreeze.*\/arc watch.*In a thread.*export/s);

    await w.slack.command('/arc help', { user: 'UMEMBER' });
    const fewer = await w.told('UMEMBER', '/arc release');
    expect(fewer.text).not.toMatch(/rollback|freeze/);
    await w.slack.click(fewer, 'All commands');
    const all = await w.told('UMEMBER', /Only editors may use rollback.*watch.*UEDITOR/);
    expect(all.text).not.toContain('/arc rollback');
  });

  test('a mention gets the same, and its button works', async () => {
    const w = await world();
    const thread = w.ask('hello');
    await w.finished(thread);
    w.slack.say({ text: '@Arc help', thread });
    await w.slack.click(await w.told('UEDITOR', 'What you can do here'), 'All commands');
    await w.told('UEDITOR', '/arc resume');
  });

  test('whoever can do nothing learns why, and whom to ask', async () => {
    const w = await site(await sqlite(), { prod: { users: [] } });
    const closed = await w.answer('/arc help', 'UMEMBER');
    expect(closed).toMatch(/^Only its editors and listed users may use prod.*Ask an editor: @UEDITOR/);
    expect(closed).not.toContain('/arc calls');
    expect(await w.answer('/arc help', 'UGUEST')).toMatch(/not open to guests.*whoever runs the bot/);
  });

  test('in an approvals channel where the bot only takes decisions, it offers those', async () => {
    const w = await site(await sqlite(), { dev: { approvals: 'C07' } }, { env: { ARC_CHANNELS: 'CGENERAL' } });
    w.slack.addChannel('C07');
    w.ask('help', 'UEDITOR', 'C07');
    const help = await w.told('UEDITOR', 'What you can do here on dev');
    expect(help.text).toMatch(/on dev\nFind bad calls.*\nRoll back.*\nFreeze.*\nArc does not answer here/);
    expect(await w.answer('/arc help', 'UEDITOR', 'C07')).toBe(help.text);
    await w.slack.click(help, 'All commands');
    await w.told('UEDITOR', '/arc unfreeze');
  });

  test('a listener gets the calls, and a user of a production app no test chat', async () => {
    const w = await site(await sqlite(), { prod: { listeners: ['UMEMBER'], users: ['UOTHER'] } });
    expect((await w.answer('/arc help', 'UMEMBER')).match(/\/arc (?!apps)\w+/g)).toEqual(['/arc calls']);
    expect(await w.answer('/arc help', 'UOTHER')).toMatch(/Ask Arc: .*\nFind bad calls/);
  });
});

describe('App Home', () => {
  test('it offers on each app what the person may do there', async () => {
    const w = await site(await sqlite(), { prod: { users: [], listeners: ['UMEMBER'] } });
    const [editor, member, other] = [await homeOf(w), await homeOf(w, 'UMEMBER'), await homeOf(w, 'UOTHER')];
    expect(editor.labels(PROD)).toEqual([...BUILD, ...CHECK, ...SHIP, 'List your sessions']);
    expect(member.labels(PROD)).toEqual(['Find bad calls']);
    expect(member.labels()).toEqual([...BUILD, ...CHECK, 'Ask for a release', 'List your sessions']);
    expect(other.labels(PROD)).toEqual([]);
  });

  test('a question is asked in a form, and gets a thread on that app in the DM', async () => {
    const w = await site(await sqlite(), {});
    const home = await homeOf(w, 'UMEMBER');
    await home.press('Ask Arc…');
    expect(await home.form('is a < b & <!channel> fine?')).toContain('on dev in your DM');
    await home.says('Ask Arc goes on in your DM with Arc');
    await expect.poll(w.sent).toEqual(['is a < b & <!channel> fine?']);
    expect(w.apps()).toEqual(['dev']);
    await w.finished(w.slack.history('DMEMBER')[0]);
    expect(w.slack.pings.filter((ping) => JSON.stringify(ping).includes('channel"'))).toEqual([]);
    await w.finished(w.ask('the DM keeps its own app', 'UMEMBER', 'DMEMBER'));
    expect(w.apps()).toEqual(['dev', 'prod']);
  });

  test('a test chat is with the app whose button it was', async () => {
    const w = await site(await sqlite(), {});
    const home = await homeOf(w, 'UMEMBER');
    await home.press('Try the agent…');
    await home.form('I lost my card');
    await posted(w, 'DMEMBER').toContain('started a test chat: I lost my card');
    await w.offering(w.slack.history('DMEMBER')[0], 'Hand to Arc');
    expect(JSON.stringify(w.google.calls)).not.toContain(`${PROD}/sessions`);
  });

  test('each other task gives its command’s answer, which stays in the DM', async () => {
    const w = await releasing();
    const home = await homeOf(w);
    for (const [label, answer] of [
      ['Find bad calls', /^Bad calls of/],
      ['Compare with live', /The draft of/],
      ['See what changed', /[Cc]hanges/],
      ['List your sessions', /Sessions/],
      ['Ask for a release', /nothing to release/],
      ['Roll back', /no way back/],
    ] as const) {
      const before = w.slack.history('DEDITOR').length;
      await home.press(label);
      await home.says(`${label} goes on in your DM`);
      await expect.poll(() => w.slack.history('DEDITOR')[before]?.text ?? '', { message: label }).toMatch(answer);
    }
    expect(w.sent()).toEqual([]);
  });

  test('a slow list of calls comes whole', async () => {
    const w = await world({ timing: { firstRowsMs: 0 } });
    await (await homeOf(w)).press('Find bad calls');
    await posted(w, 'DEDITOR').toMatch(/^Bad calls of/);
  });

  test('Freeze asks first, and gives way to Unfreeze', async () => {
    const w = await world();
    const home = await homeOf(w);
    expect(JSON.stringify(w.slack.home()!.blocks)).toContain('"text":"Freeze Card Support?"');
    await home.press('Freeze');
    await expect.poll(() => home.labels()).toContain('Unfreeze');
    expect(home.labels()).not.toContain('Freeze');
    await home.press('Unfreeze');
    await expect.poll(() => home.labels()).toContain('Freeze');
  });

  test('a button grants nothing: the command’s own check refuses, and typed words come back', async () => {
    const w = await site(await sqlite(), { prod: { users: ['UMEMBER'] } });
    const [editor, member] = [await homeOf(w), await homeOf(w, 'UMEMBER')];
    await editor.press('Freeze', PROD, 'UMEMBER');
    await w.dmed('Only editors of prod may do this', 'UMEMBER');
    await editor.press('Try the agent…', PROD, 'UMEMBER');
    await member.form('my long words');
    await w.dmed(/Only editors may test a production app.*You wrote:\nmy long words/s, 'UMEMBER');
    expect(w.audit('refusal').map(({ outcome }) => outcome)).toEqual(['not-editor', 'not-editor']);
    expect(w.audit('freeze')).toEqual([]);
  });

  test('an app of ARC_APPS, which only editors can choose, is not opened by a button', async () => {
    const w = await world({ env: { ARC_APPS: PROD } });
    w.google.addApp(PROD, 'Live');
    const [editor, member] = [await homeOf(w), await homeOf(w, 'UMEMBER')];
    expect(member.labels(PROD)).toEqual([]);
    await editor.press('Ask Arc…', PROD, 'UMEMBER');
    await member.form('hello');
    await posted(w, 'DMEMBER').toContain('Only editors may do this');
    expect(w.sent()).toEqual([]);
  });

  test('where the rules keep an app out of DMs, a task goes on in its home, for those who are in that', async () => {
    const w = await site(await sqlite(), { dev: { channels: ['CGENERAL', 'C07'], home: ['C07'] } });
    w.slack.addChannel('C07');
    const [team, general] = ['C07', 'CGENERAL'].map((id) => w.slack.channels.get(id)!.members);
    for (const members of [team, general]) members.delete('UMEMBER');
    const [editor, member] = [await homeOf(w), await homeOf(w, 'UMEMBER')];
    await editor.press('Ask Arc…');
    expect(await editor.form('hello')).toContain('where everybody in the channel can read it');
    await posted(w, 'C07').toBe('Editor asked: hello');
    await editor.press('See what changed');
    expect((await w.told('UEDITOR', /[Cc]hanges/)).channel).toBe('C07');

    await member.press('Ask Arc…');
    await member.says(/Ask Arc works in .*so nothing was done\. Join that channel/);
    expect(w.slack.modal('UMEMBER')?.text ?? '').not.toContain('This starts a thread');
  });
});
