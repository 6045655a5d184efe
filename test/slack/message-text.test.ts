import { describe, expect, it } from 'vitest';
import { decodeText, mentionedIds, withLabels } from '../../src/slack/events/message-text.js';
import { quotedContent } from '../../src/slack/events/quoted-content.js';

const decoded = (input: string) => decodeText(withLabels(input, new Map([['U1', 'Ada']])), 'UBOT');
const typed = (...elements: unknown[]): unknown => ({
  type: 'rich_text',
  elements: [{ type: 'rich_text_section', elements }],
});
const text = (value: string): unknown => ({ type: 'text', text: value });

describe('mentionedIds', () => {
  it('lists each mentioned user once, and no typed look-alike', () => {
    expect(mentionedIds('<@U1> <@W2|bo> <@U1> &lt;@U3&gt; <#C1>')).toEqual(['U1', 'W2']);
  });
});

describe('decodeText', () => {
  it.each([
    ['<@U1> and <@U9>', '@Ada and @somebody'],
    ['<#C1|help> <#C2|> <!subteam^S1|@ops> <!subteam^S2> <!here|here>', '#help #private-channel @ops @a-group @here'],
    ['<!date^0^{date}|1 Jan> <!date^0^{date}>', '1 Jan 1970-01-01 00:00 UTC'],
    ['<http://a.com|a.com> <https://a.com/?a=1&amp;b=2>', 'a.com https://a.com/?a=1&b=2'],
    ['<mailto:a@b.co|a@b.co> <tel:5551234|555-1234>', 'a@b.co 555-1234'],
    ['<https://a.com|R&amp;D>', '[R&D](https://a.com)'],
    ['&lt;@U1&gt; &amp;lt; &amp;amp;', '<@U1> &lt; &amp;'],
    ['```\nif a &lt; b:\n    get(<http://a.com|a.com>)\n```', '```\nif a < b:\n    get(a.com)\n```'],
  ])('decodes %j', (input, expected) => {
    expect(decoded(input)).toBe(expected);
  });

  it.each([
    ['<@UBOT> hello', 'hello'],
    [' <@UBOT|arc>, hello', 'hello'],
    ['<@UBOT>: hello', 'hello'],
    ['<@UBOT> :wave: hello', ':wave: hello'],
    ['<@UBOT>\n    indented', '    indented'],
    ['hello, <@UBOT> ', 'hello'],
    ['<@UBOT>', ''],
    ['Rename it to <@UBOT>', 'Rename it to @Arc'],
    ['what can <@UBOT> do?', 'what can @Arc do?'],
    ["<@UBOT>'s answer", "@Arc's answer"],
  ])("handles the bot's mention in %j", (input, expected) => {
    expect(decoded(input)).toBe(expected);
  });
});

describe('quotedContent', () => {
  it('finds nothing in a typed message with link previews', () => {
    const blocks = [typed(text('See '), { type: 'link', url: 'https://a.co' }, text(' & <b>'), { type: 'novel' })];
    const attachments = [{ from_url: 'https://a.co', title: 'A', text: 'Preview' }];
    const content = quotedContent({ text: '*See* <https://a.co> &amp; &lt;b&gt;', blocks, attachments });
    expect(content).toEqual({ quotes: [], files: [], skipped: [] });
  });

  it('returns a forwarded message once, with its files', () => {
    const files = [{ id: 'F1' }];
    const message_blocks = [{ message: { blocks: [typed(text('a < b'))] } }];
    const shared = { is_share: true, from_url: 'https://x.slack.com/p1', author_name: 'Bo', text: 'a &lt; b' };
    expect(quotedContent({ text: 'Why?', attachments: [{ ...shared, message_blocks, files }] })).toEqual({
      quotes: [{ author: 'Bo', text: 'a &lt; b' }],
      files,
      skipped: [],
    });
  });

  it('reads a pasted table, in an encoding that decodes to what was pasted', () => {
    const rows = [
      [{ type: 'raw_text', text: 'Who' }, typed(text('<a|b>'))],
      [typed({ type: 'user', user_id: 'U1' }), { type: 'raw_number', value: 0 }],
    ];
    const blocks = [{ type: 'table', rows }];
    for (const message of [{ blocks }, { attachments: [{ blocks, fallback: '[no preview available]' }] }]) {
      const quotes = quotedContent({ text: 'Look', ...message }).quotes.map((quote) => decoded(quote.text));
      expect(quotes).toEqual(['| Who | <a\\|b> |\n| --- | --- |\n| @Ada | 0 |']);
    }
  });

  it("reads an app's alert", () => {
    const blocks = [
      { type: 'header', text: { type: 'plain_text', text: 'Errors > 5%' } },
      { type: 'section', fields: [{ type: 'mrkdwn', text: '*Agent* refunds' }] },
      { type: 'actions', elements: [] },
    ];
    const attachments = [{ title: 'Firing', title_link: 'https://a.co', fields: [{ title: 'Count', value: 7 }] }];
    expect(quotedContent({ text: 'Alert', blocks, attachments }).quotes).toEqual([
      { text: 'Errors &gt; 5%\n*Agent* refunds' },
      { text: 'Firing (<https://a.co>)\nCount: 7' },
    ]);
  });

  it('keeps rich text that the fallback leaves out', () => {
    const content = quotedContent({ text: 'Report', blocks: [typed(text('Three runs failed'))] });
    expect(content.quotes).toEqual([{ text: 'Three runs failed' }]);
  });

  it('names what it cannot read and keeps the rest', () => {
    const blocks = [{ type: 'video' }, { type: 'image', alt_text: 'chart' }, {}];
    expect(quotedContent({ blocks, attachments: [7, { is_share: true }, { text: 'kept', fields: 3 }] })).toEqual({
      quotes: [{ text: 'kept' }],
      files: [],
      skipped: [
        'video content',
        'an image (chart)',
        'an unreadable block',
        'an unreadable attachment',
        'a forwarded message',
      ],
    });
    expect(quotedContent({ attachments: 'none' }).skipped).toEqual(['unreadable attachments']);
  });
});
