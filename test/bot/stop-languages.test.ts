import { expect, test } from 'vitest';
import { LANGUAGES } from '../../src/conversation/stop-languages.js';
import { stopIn } from '../../src/conversation/stop-words.js';
import type { Turn } from '../../src/sandbox/google/index.js';
import { world } from '../world.js';

const endless = (turn: Turn) => (turn.text('Partial'), turn.wait());
const phrases = (list: string) => list.split(',').map((each) => each.trim());

test.each(Object.entries(LANGUAGES))('every order of %s works alone, politely and with a reason', (_, language) => {
  for (const order of [language.stop, language.cancel, language.everyday].flatMap(phrases)) {
    for (const polite of ['', ...phrases(language.polite)])
      expect(stopIn(`${polite}, ${order}!`)?.hasMore, `${polite} ${order}`).toBe(false);
    for (const reason of phrases(language.wrong))
      for (const text of [`${order}, ${reason}`, `${reason}. ${order}`, `${order} ${reason}`])
        expect(stopIn(text)?.hasMore, text).toBe(true);
  }
});

test.each([
  'Arrete stp',
  'hör bitte auf',
  'não, pare',
  'no, para ya',
  'stoooppp',
  '別做了',
  'ちょっと待って、止めてください。',
  'stopして',
  '멈춰 주세요',
  '请马上停止！',
  '請停下來',
  'تَوَقَّفْ من فضلك',
  'اوقف',
  'stop :pray::skin-tone-2:',
])('%j is a stop', (text) => expect(stopIn(text)?.hasMore).toBe(false));

test.each([
  'Stopp, ich meinte prod',
  'Arrête ! Ce n’est pas ça',
  '止めて、それは本番です、devにして',
  '停止，我说的是测试环境',
  'توقف، أقصد التطبيق الآخر',
  'Eso no. ¡Detente!',
])('%j is a stop with more', (text) => expect(stopIn(text)?.hasMore).toBe(true));

test.each([
  'para mañana',
  'Para eso, usa la otra herramienta',
  'para isso',
  'Alto, pero no demasiado',
  'alto, medio o bajo',
  'Basta, per ora, un saluto breve',
  'não pare',
  'no pare',
  'no cancelar',
  'arrête pas',
  'don’t stop',
  '止めないで',
  '不要停',
  '取消订单',
  '取消、退款和升级是意图',
  '停止、再開、ヘルプを追加して',
  '「止めて」と言われたら切って',
  '« Arrête », dit le client. Pourquoi ?',
  'Wenn der Anrufer flucht, stopp',
  'Si cuelga, detente',
  '멈추지 마',
  'لا توقف',
  'stoppe die Musik',
  '#stop',
])('%j is none', (text) => expect(stopIn(text)).toBeUndefined());

test.each(['stop。', 'ｓｔｏｐ', 'Stopp!', 'bitte stop', '¡Detente!', '止めて', 'توقف', '¡Para!'])(
  '%j stops a turn',
  async (text) => {
    const w = await world({ google: { script: endless } });
    const thread = w.ask('slow');
    await w.shown(thread, 'Partial');
    w.slack.say({ text, thread });
    await w.shown(thread, 'Stopped by Editor');
    expect(w.sent()).toEqual(['slow']);
  },
);

test.each([
  ['a command', '멈춰'],
  ['the top of a DM', 'cancelar'],
])('from %s, %j stops everywhere', async (from, text) => {
  const w = await world({ google: { script: endless } });
  const thread = w.ask('slow');
  await w.shown(thread, 'Partial');
  if (from === 'a command') await w.slack.command(`/arc ${text}`);
  else w.slack.say({ text, channel: w.slack.dm() });
  await w.shown(thread, 'Stopped by Editor');
});

test('with nothing running, a word that may be an answer reaches Arc as typed', async () => {
  const w = await world();
  const thread = w.ask('hello');
  await w.finished(thread);
  const answers = ['Alto', 'para', 'ｃａｎｃｅｌ', '取消', 'Abbrechen'];
  for (const [index, text] of answers.entries()) {
    await expect.poll(() => w.slack.session(thread)?.status).toBe('active');
    w.slack.say({ text, thread });
    await w.finished(thread, index + 2);
  }
  expect(w.sent()).toEqual(['hello', ...answers]);
});
