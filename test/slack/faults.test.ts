import { expect, test } from 'vitest';
import { fromAnswer } from '../../src/slack/error.js';
import { inForm } from '../../src/slack/fallback.js';
import { faultsIn, pathOf } from '../../src/slack/faults.js';
import { actions, plain, section } from '../../src/ui/blocks.js';
import { buttonsFor } from '../../src/ui/buttons.js';

const sent = { blocks: [{ type: 'divider' }, section(plain('Refund Zoë "4711" secretly: now'))] };
const fault = { pointer: '/blocks/1/text', rule: 'must be less than 3001 characters', block: 'section' };
const line = `${fault.rule} [json-pointer:${fault.pointer}]`;

test.each([
  { errors: [line], response_metadata: { messages: [`[ERROR] ${line}`] } },
  { response_metadata: { messages: ['[WARN] something else', `[ERROR] ${line}`] } },
  { errors: [{ pointer: fault.pointer, code: 'failed_constraint', message: fault.rule }] },
  { errors: 7, response_metadata: { messages: [line] } },
])('the pointer and the rule are read from %j', (body) => {
  expect(faultsIn(body, sent)).toEqual([fault]);
});

test.each([null, 'no', {}, { errors: [1], response_metadata: [] }])('%j names no fault', (body) => {
  expect(faultsIn(body, sent)).toEqual([]);
});

test.each([
  'bad value Refund Zoë "4711" secretly: now',
  'bad value "REFUND Zo\\u00eb \\"4711\\" secre..."',
  'bad value 4711, `secretly`',
  'bad value Refund%20Zo%C3%AB secre',
])('nothing that was sent is kept of: %s', (quoting) => {
  expect(faultsIn({ errors: [`${quoting} [json-pointer:/blocks/1]`] }, sent)[0].rule).toBe('bad value …');
});

test('a pointer that is none is left out', () => {
  expect(faultsIn({ errors: ['bad [json-pointer:/Refund Zoë]'] }, sent)).toEqual([{ pointer: '', rule: 'bad' }]);
});

test('a fault has one path in whichever block', () => {
  expect(pathOf('views.open', '/view/blocks/12/elements/0/text')).toBe('views.open.view.blocks[].elements[].text');
});

test('an unlisted code that points into the blocks is a refusal of them', () => {
  const error = fromAnswer('chat.postMessage', { error: 'novel_code', errors: [line] } as object, sent);
  expect([error.outcome, error.reason]).toEqual(['refused', 'content']);
});

test('no button outlasts a block that cannot be put into words', () => {
  const approve = { text: 'Card', blocks: actions(buttonsFor('x')('approve', 'Approve')) };
  const picture = { type: 'image', image_url: 'https://example.com/diff.png', alt_text: 'The diff' } as const;
  expect(inForm('sections', [approve])[0].blocks).toEqual(approve.blocks);
  const shown = inForm('sections', [{ text: 'Diff', blocks: [picture] }, approve]);
  expect(shown.flatMap(({ blocks }) => blocks)).toEqual([]);
  expect(shown.at(-1)!.text).toContain('buttons are missing: Approve');
});
