import { describe, expect, test } from 'vitest';
import { PROD, team } from '../loop/team.js';
import { answerTo } from '../command-answer.js';
import type { World } from '../world.js';

/** The next private answer to whatever `act` does. */
async function answer(w: World, act: () => unknown, user = 'UEDITOR') {
  const { length } = w.slack.ephemerals(user);
  await act();
  await expect.poll(() => w.slack.ephemerals(user).length).toBeGreaterThan(length);
  return w.slack.ephemerals(user)[length];
}
const slash = (w: World, line: string, user?: string) => answerTo(w, `/arc ${line}`, user);

describe('words as people paste them', () => {
  test.each(['freeze *prod*', '*freeze prod*', '\u200fｆｒｅｅｚｅ\u3000「ＰＲＯＤ」。', 'fre\u00adeze\u00a0_prod_'])(
    '/arc %s freezes prod',
    async (line) => {
      const w = await team();
      await w.slack.command(`/arc ${line}`);
      await expect.poll(() => [w.prod.locked, w.google.app.locked]).toEqual([true, false]);
    },
  );

  test('every argument is read the same way, and a search or a reason stays as typed', async () => {
    const w = await team();
    for (const [line, wanted] of [
      ['\u200f changes ~prod~', /Recent changes.*prod/s],
      ['sessions *٢*', /no page 2/],
      ['diff ＊dev＊ → `prod`', /drafts of dev and prod/],
      ['diff _prod_ *ｗｅｂ‑preview*', /draft/],
      ['calls «prod» *ｌａｓｔ week*', /Bad calls of prod.* last week/],
      ['calls prod „Ｇrüße ５“', /“Ｇrüße ５” on prod/],
      ['freeze *prod*: Ｂad *release*', /Freeze prod.* reason “Ｂad \*release\*”/],
      ['freeze prod？', /Nothing is frozen yet. Freeze prod.*or is this a question/],
      ['freeze prd', /Nothing is frozen yet. Freeze prod \(production\), or is this a question/],
      ['freeze *Pord*: bad release', /Freeze prod.* reason “bad release”/],
      ['use 「prod」', /now use prod/],
    ] as const)
      expect(await slash(w, line), line).toMatch(wanted);
    expect([w.prod.locked, w.sent()]).toEqual([false, []]);
  });
});

describe('a command as a mention', () => {
  test('is answered where it was typed, and starts no session', async () => {
    const w = await team();
    const atTop = await answer(w, () => w.ask('sessions'));
    expect(atTop).toMatchObject({ text: expect.stringContaining('Sessions'), threadTs: undefined });
    const channel = w.slack.dm();
    expect(await answer(w, () => w.slack.say({ text: 'Apps, please', channel }))).toMatchObject({ channel });
    expect((await answer(w, () => w.ask('calls prod last week'))).text).toContain('Bad calls of prod');
    expect((await answer(w, () => w.ask('sesions'))).text).toContain('Did you mean “@Arc sessions”?');
    await w.slack.click(await answer(w, () => w.ask('freeze prod: bad release')), 'Freeze prod');
    await expect.poll(() => w.prod.locked).toBe(true);
    expect(w.sent()).toEqual([]);
  });

  test('in a thread is about that thread’s app', async () => {
    const w = await team();
    const thread = w.ask(`look at https://ces.cloud.google.com/${PROD}`);
    await w.finished(thread);
    const list = await answer(w, () => w.slack.say({ text: '@Arc changes', thread }));
    expect(list).toMatchObject({ text: expect.stringMatching(/Recent changes.*prod/s), threadTs: thread.ts });
    w.slack.say({ text: 'go on', thread });
    await w.finished(thread, 2);
    expect([w.sent().at(-1), w.text(thread)]).toEqual(['go on', expect.not.stringContaining('Earlier requests')]);
  });

  test('passes the slash command’s access check', async () => {
    const w = await team();
    expect((await answer(w, () => w.ask('freeze', 'UMEMBER'), 'UMEMBER')).text).toContain('Only editors');
    expect((await answer(w, () => w.ask('changes prod', 'UOTHER'), 'UOTHER')).text).toContain('listed users');
    expect(w.google.app.locked).toBe(false);
  });

  test('works for an editor in an approvals channel where the bot answers nothing else', async () => {
    const w = await team({ env: { ARC_CHANNELS: 'CPRIVATE' } }, { prod: { approvals: 'CGENERAL' } });
    expect((await answer(w, () => w.ask('sessions'))).text).toContain('does not answer here');
    w.ask('freeze');
    await expect.poll(() => w.prod.locked).toBe(true);
  });

  test('a sentence that begins with a command’s word is a question', async () => {
    const w = await team();
    const questions = [
      'try again',
      'calls are dropping',
      'calls prod too often',
      'freeze a card when it is lost',
      'freeze: what does that intent do?',
      'unfreeze the card',
      'use Spanish',
      'resume Work on the greeting',
      'diff them',
      'changes prod?',
      'watch out',
      'sessions: too short',
    ];
    for (const text of questions) w.ask(text);
    await expect.poll(() => w.sent().toSorted(), { timeout: 30_000 }).toEqual(questions.toSorted());
    expect(w.slack.ephemerals()).toEqual([]);
  });
});

describe('in a feed or approvals channel', () => {
  test.each(['feed', 'approvals'])('every command means its app (%s), and a question the default', async (kind) => {
    const w = await team({}, { prod: kind === 'approvals' ? { approvals: 'CGENERAL' } : {} });
    if (kind === 'feed') {
      await w.slack.command('/arc watch prod');
      await expect.poll(() => w.slack.history()[0]?.text).toContain('to follow prod');
    }
    for (const word of ['digest', 'changes', 'calls', 'release', 'rollback'])
      expect(await slash(w, word), word).toMatch(/^(?!.*\bdev\b).*\bprod\b/s);
    expect((await answer(w, () => w.ask('rollback'))).text).toContain('Which deployment of prod');
    await w.slack.command('/arc try hello');
    await expect.poll(() => JSON.stringify(w.callsTo('runSession'))).toContain(PROD);
    await w.slack.command('/arc hello');
    await expect.poll(() => w.google.turns[0]?.session).toContain(w.google.app.name);
  });

  test.each([
    ['two apps’ approvals', { approvals: 'CGENERAL' }],
    ['one app’s home and another’s approvals', { home: 'CGENERAL' }],
  ])('that holds %s, no command guesses', async (_, dev) => {
    const w = await team({}, { dev, prod: { approvals: 'CGENERAL' } });
    for (const word of ['digest', 'changes', 'calls', 'diff', 'release', 'rollback', 'watch', 'unfreeze'])
      expect(await slash(w, word), word).toMatch(new RegExp(`serves \\w+ and \\w+, so nothing was done.*/arc ${word}`));
    for (const text of ['release', 'roll back', 'release web-preview'])
      expect((await answer(w, () => w.ask(text))).text, text).toMatch(/nothing was done.*@Arc/);
    const offer = await answer(w, () => w.slack.command('/arc freeze'));
    expect(offer.buttons.map(({ label }) => label).toSorted()).toEqual(['Freeze dev', 'Freeze prod']);
    expect([w.prod.locked, w.google.app.locked]).toEqual([false, false]);
    await w.slack.click(offer, 'Freeze prod');
    await expect.poll(() => w.prod.locked).toBe(true);
    await w.slack.command('/arc unfreeze');
    await expect.poll(() => w.prod.locked).toBe(false);
  });

  test('a watch opens an app of ARC_APPS for reading only', async () => {
    const w = await team({ env: { ARC_CONFIG: '', ARC_APPS: PROD } });
    await w.slack.command(`/arc watch ${PROD}`);
    await expect.poll(() => w.slack.history()[0]?.text).toContain('to follow');
    expect(await slash(w, 'changes', 'UMEMBER')).toContain('Recent changes');
    for (const line of ['try hello', 'release', 'calls'])
      expect(await slash(w, line, 'UMEMBER'), line).toContain('Only editors');
    expect((await answer(w, () => w.ask('release', 'UMEMBER'), 'UMEMBER')).text).toContain('Only editors');
  });
});
