import { describe, expect, test } from 'vitest';
import { canvas, list } from '../../src/sandbox/slack/index.js';
import { buildManifest } from '../../src/slack/manifest.js';
import { gate, world, type World } from '../world.js';

const CODES = 'what did <@UMEMBER> tell <!subteam^SONCALL> in <#CGENERAL|> on <!date^0^{date}|1 Jan>';
const SEEN = 'what did @Member tell @oncall in #general on 1 Jan';

async function team() {
  const w = await world();
  w.slack.setUserGroup('SONCALL', ['UMEMBER']);
  return w;
}

const heardByAgent = (w: World) => JSON.stringify(w.callsTo('runSession').map(({ body }) => body));

describe('people, groups, channels and dates have their names', () => {
  test('for Arc, in the title and in Stop’s line', async () => {
    const w = await team();
    w.google.script = (turn) => turn.wait();
    const thread = w.slack.say({ mrkdwn: `<@UARC> ${CODES}` });
    await expect.poll(w.sent).toEqual([SEEN]);
    await w.slack.command('/arc sessions');
    await w.told('UEDITOR', SEEN);
    w.slack.say({ mrkdwn: `<@UARC> and <@UOTHER>?`, thread });
    await w.shown(thread, '1 more request');
    w.slack.say({ text: 'stop', thread });
    await w.shown(thread, '“and @Colleague?” from Editor');
    expect(w.slack.pings).toEqual([]);
  });

  test('for the agent in a test chat, and so do emoji', async () => {
    const w = await team();
    await w.slack.command('/arc try is @Member there? :+1::skin-tone-2: 10:100:20 :constructor:');
    await expect.poll(() => heardByAgent(w)).toContain('is @Member there? 👍🏻 10:100:20 :constructor:');
    const [thread] = w.slack.history();
    w.slack.say({ mrkdwn: `<@UARC> ${CODES} :tada: \`:tada:\` :our_logo:`, thread });
    await expect.poll(() => heardByAgent(w)).toContain(`${SEEN} 🎉 \`:tada:\` :our_logo:`);
  });

  test('in the note of a command', async () => {
    const w = await team();
    await w.slack.command('/arc freeze until @Member is back');
    const offer = await w.told('UEDITOR', 'until @Member is back');
    await w.slack.click(offer, offer.buttons[0].label);
    await expect.poll(() => w.slack.history().at(0)?.text).toContain('until @Member is back');
    expect(w.slack.pings).toEqual([]);
  });

  test('but a private channel’s name is not given away, and no id stands in', async () => {
    const w = await team();
    w.slack.addChannel('GLAYOFFS', { kind: 'group', members: ['UARC', 'UOTHER'] });
    await w.finished(w.slack.say({ mrkdwn: '<@UARC> ask <@UNOBODY> and <!subteam^SGONE> in <#GLAYOFFS|>' }));
    expect(w.sent()).toEqual(['ask @somebody and @a-group in #private-channel']);
  });
});

describe('a canvas', () => {
  const files = [canvas('Refund rules', '<p>Ask <a>@UMEMBER</a> first</p>')];

  test('goes along under its title', async () => {
    const w = await world();
    await w.finished(w.slack.say({ text: '@Arc follow Refund rules please', files }));
    expect(w.sent()).toEqual(['follow “Refund rules” please']);
    const [uri] = w.callsTo('streamChatAiAssistant')[0].body.attachedGcsUris;
    expect(uri).toMatch(/Refund rules\.html$/);
    expect(String(w.google.storage.get(uri)?.bytes)).toContain('Ask <a>@Member</a> first');
  });

  test('is not mistaken for Slack’s login page, nor that for it', async () => {
    const scopes = buildManifest().oauth_config.scopes.bot.filter((scope) => scope !== 'files:read');
    const w = await world({ slack: { scopes } });
    await w.shown(w.slack.say({ text: '@Arc read it', files }), /Skipped Refund rules: .*sent a login page/);
  });

  test('that is only linked is not fetched', async () => {
    const w = await world();
    const elements = [{ type: 'canvas', file_id: 'F0SECRET1' }];
    const blocks = [{ type: 'rich_text', elements: [{ type: 'rich_text_section', elements }] }];
    await w.shown(w.slack.say({ text: '@Arc read F0SECRET1', blocks }), 'a canvas: it is only linked');
    expect(w.sent()[0]).toMatch(/read a canvas$/);
    expect(w.slack.callsTo('files.info')).toEqual([]);
  });
});

test('a List is named by its title, with what to do instead', async () => {
  const w = await world();
  const thread = w.slack.say({ text: '@Arc work through Open bugs', files: [list('Open bugs')] });
  await w.shown(thread, 'Open bugs: Arc cannot read a List; export it as CSV');
  expect(w.sent()[0]).toMatch(/work through “Open bugs”$/);
  expect(w.slack.callsTo('download')).toEqual([]);
});

async function pick(w: World, message: { channel: string; ts: string }) {
  await w.slack.shortcut(message, 'ask_about');
  await expect.poll(() => w.slack.modal()?.text).toContain('Your question');
}

describe('a webhook is heard under its own name', () => {
  test('in a thread', async () => {
    const w = await world();
    const thread = w.slack.webhook('Pager Prod', { text: '500s are up' });
    w.slack.say({ text: '@Arc why?', thread });
    await w.finished(thread);
    expect(w.sent()[0]).toContain('> Pager Prod (app): 500s are up');
  });

  test('through the shortcut, also where it says everything in an attachment', async () => {
    const w = await world();
    const thread = w.slack.webhook('Pager Prod', { attachments: [{ text: '500s are up' }] });
    await pick(w, thread);
    await w.slack.submit({ 'Your question': 'why?' });
    await w.finished(thread);
    expect(w.sent()[0]).toContain('Quoted from Pager Prod (app):\n> 500s are up');
  });

  test('when it is forwarded', async () => {
    const w = await world();
    const attachments = [{ is_share: true, username: 'Pager Prod', text: '500s are up' }];
    await w.finished(w.slack.say({ text: '@Arc why?', attachments }));
    expect(w.sent()[0]).toContain('Quoted from Pager Prod:');
  });
});

describe('a message that was picked with the shortcut', () => {
  test('goes as it reads when its turn comes', async () => {
    const end = gate();
    const w = await world({ google: { script: (turn) => turn.wait(end.opened) } });
    const thread = w.ask('slow');
    await expect.poll(w.sent).toHaveLength(1);
    const message = w.slack.say({ text: 'the PIN is 4711, @Editor', user: 'UMEMBER', thread });
    await pick(w, message);
    expect(w.slack.modal()?.text).toContain('4711, @Editor');
    await w.slack.submit({ 'Your question': 'why?' });
    await w.shown(thread, '1 more request');
    await w.slack.edit(message, 'the PIN is wrong');
    end.open();
    await expect.poll(() => w.sent()[1]).toContain('Quoted from @Member:\n> the PIN is wrong');
    expect(w.sent()[1]).not.toContain('4711');
  });

  test('is not sent if it was deleted while the form was open', async () => {
    const w = await world();
    const thread = w.slack.say({ text: 'hello', user: 'UMEMBER' });
    const message = w.slack.say({ text: 'the PIN is 4711', user: 'UMEMBER', thread });
    await pick(w, message);
    await w.slack.delete(message);
    await w.slack.submit({ 'Your question': 'why?' });
    await w.shown(thread, 'has been deleted, so nothing was sent');
    expect(w.sent()).toEqual([]);
  });
});
