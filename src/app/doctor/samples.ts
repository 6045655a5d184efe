import type { KnownBlock, View } from '@slack/types';
import { actions, context, link, localTime, markup, plain, section } from '../../ui/blocks.js';
import { buttonsFor, confirmButtons } from '../../ui/buttons.js';
import { chartBlocks } from '../../ui/chart.js';
import { modal, personInput, wordsInput } from '../../ui/forms.js';
import { listBlocks } from '../../ui/lists.js';
import { Pager } from '../../ui/markdown/pager.js';
import { pack } from '../../ui/pack.js';

/** `isOptional`: the bot has a plainer form that loses nothing but looks. */
export type Sample = { name: string; isOptional?: boolean; payload: { blocks: KnownBlock[] } | { view: View } };

const URL = 'https://ces.cloud.google.com/';
const MARKDOWN = [
  '### A heading',
  `**Bold**, ~~struck~~, \`code\` and [a link](${URL}).`,
  '- A list',
  '| Agent | Tools |\n| --- | --- |\n| Front Desk | 1 |',
  '```diff\n- old\n+ new\n```',
].join('\n\n');

/** Each kind of block that the bot shows, made by the functions that make the real ones. */
export function samples(): Sample[] {
  const button = buttonsFor('0.0/doctor');
  const footer = [context(plain('A note'), markup(link(URL, 'An app'))), ...actions(button('stop', 'Stop'))];
  const row: KnownBlock = {
    type: 'section',
    text: markup(`*A row* · ${localTime(0)}`),
    accessory: button('diff', 'Diff'),
  };
  const list = listBlocks('A list', [{ title: 'A thread', url: URL, at: Date.now() }], 'Empty');
  const options = [{ text: plain('An option'), value: '0', description: plain('Its details') }];
  const choices = (['radio_buttons', 'static_select'] as const).map((type): KnownBlock => ({
    type: 'input',
    label: plain('A question'),
    element: { type, action_id: type, options },
  }));
  const form = modal({ name: 'arc_answer', channel: 'C0', reference: 'doctor' }, 'Answer Arc', [
    ...choices,
    wordsInput(0, 'Your reply', false),
    personInput(1, 'A person'),
  ]);
  const chart = chartBlocks({
    kind: 'line',
    title: 'Pass rate',
    labels: ['1', '2'],
    series: [{ name: 'Passed', values: [3, 5] }],
  });
  return [
    {
      name: 'replies and receipts',
      payload: { blocks: pack('', new Pager().pages(MARKDOWN), footer).flatMap(({ blocks }) => blocks) },
    },
    {
      name: 'cards and previews',
      payload: { blocks: [section(plain('A card')), ...confirmButtons(button, 'Restore')] },
    },
    { name: 'lists', payload: { blocks: [...list, row] } },
    { name: 'forms', payload: { view: form } },
    {
      name: 'App Home',
      payload: {
        view: { type: 'home', blocks: [{ type: 'header', text: plain('Arc') }, { type: 'divider' }, ...list] },
      },
    },
    { name: 'charts', isOptional: true, payload: { blocks: chart } },
  ];
}
