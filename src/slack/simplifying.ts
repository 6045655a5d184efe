import { isDeepStrictEqual } from 'node:util';
import type { KnownBlock } from '@slack/types';
import { contentRefusalOf } from './error.js';
import { asSections, asSectionsWithButtons, inForm, isAllInWords, sectionsOf, SEE_LOG } from './fallback.js';
import { FORMS, type Message } from './message.js';
import { explainRefusal } from './refusals.js';

// A panel has a writer that falls back for it. These do so for what is sent once: a private message and App Home.

const MOST_VIEW_BLOCKS = 100;

/** Sends each form in turn until Slack takes one. `last` is for when it takes none, and is given Slack's code. */
async function firstTaken<F, T>(forms: F[], last: (code: string) => F, send: (form: F) => Promise<T>): Promise<T> {
  let code = '';
  for (const [at, form] of forms.entries()) {
    if (at > 0 && isDeepStrictEqual(form, forms[at - 1])) continue;
    try {
      return await send(form);
    } catch (error) {
      code = contentRefusalOf(error) ?? '';
      if (!code) throw error;
    }
  }
  return send(last(code));
}

/** As bare text, one message may need several. */
export function sendMessage<T>(message: Message, send: (parts: Message[]) => Promise<T>): Promise<T> {
  return firstTaken(
    FORMS.map((form) => inForm(form, [message]).map(({ text, blocks }) => ({ text, blocks }))),
    (code) => [{ text: `⚠️ Slack would not show a message for you. ${explainRefusal(code)}`, blocks: [] }],
    send,
  );
}

function note(what: string): KnownBlock[] {
  return sectionsOf({ type: 'plain_text', text: `⚠️ ${what} /arc help lists what you can type. ${SEE_LOG}` });
}

export function sendPage(blocks: KnownBlock[], send: (blocks: KnownBlock[]) => Promise<unknown>): Promise<unknown> {
  const refused = 'Slack refused this page’s layout';
  const forms = [
    blocks,
    ...(isAllInWords(blocks)
      ? [[...note(`${refused}, so this is a plain one.`), ...asSectionsWithButtons(blocks)]]
      : []),
    [...note(`${refused}, so this is a plain one without buttons.`), ...asSections(blocks)],
  ];
  return firstTaken(
    forms.map((form) => form.slice(0, MOST_VIEW_BLOCKS)),
    (code) => note(`Slack would not show this page (${code}). /arc status shows what is live and what waits, and`),
    send,
  );
}
