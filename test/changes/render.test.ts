import fc from 'fast-check';
import { expect, test } from 'vitest';
import { renderWrite } from '../../src/conversation/confirmed/view.js';
import { renderDiff, renderPage } from '../../src/features/history/view.js';
import { renderDiscarded, renderReceipt } from '../../src/features/receipts/view.js';
import { ROLLBACK } from '../../src/features/rollback/write.js';
import { UNDO } from '../../src/features/undo/index.js';
import { acceptBlocks } from '../../src/sandbox/slack/block-kit.js';
import { FORMS } from '../../src/slack/message.js';
import { buttonsFor } from '../../src/ui/buttons.js';
import { inForm } from '../../src/slack/fallback.js';
import { Pager } from '../../src/ui/markdown/pager.js';

const piece = fc.constantFrom('', 'word ', '<!here> ', '<@U9>', '&', '<', '😀', '\n', '# h\n\n', '```\n', '*_[x](y)');
const text = fc
  .array(fc.tuple(piece, fc.constantFrom(1, 3, 40, 700)), { maxLength: 3 })
  .map((runs) => runs.map(([each, times]) => each.repeat(times)).join(''));
const upTo = (chars: number) => text.map((each) => Array.from(each).slice(0, chars).join(''));
const [name, title] = [upTo(80), upTo(200)];
const some = <T>(item: fc.Arbitrary<T>, maxLength = 3) => fc.array(item, { maxLength, size: 'max' });
const is = fc.constant;

const actor = fc.record({ id: is('U1'), name });
const person = fc.record({
  name,
  url: fc.constantFrom(undefined, 'https://x.slack.com/archives/C1/p1'),
  approver: name,
});
const credit = fc.oneof(
  fc.record({ kind: is('turn'), asker: person }),
  fc.record({ kind: is('uncertain'), askers: some(person, 10), author: fc.option(name, { nil: undefined }) }),
  fc.record({ kind: is('elsewhere'), author: name }),
);
const change = {
  sequence: is(1),
  at: is(0),
  action: is('Update'),
  type: is('Agent'),
  name: title,
  dependents: some(fc.record({ name: title }), 12),
};
const move = fc.record({ sequence: is(1), name: title, fromLabel: text, toLabel: text });
const audience = some(fc.record({ name: text }), 7);
const common = { id: is('1.1/a'), app: fc.record({ name: is('projects/p/locations/l/apps/a'), label: text }) };
const lines = some(fc.record({ ...change, credit, times: is(2) }));
const entry = fc.record({ ...change, kind: is('change'), credit, discardedBy: name });
const page = fc.record({ ...common, entries: some(entry, 10), trail: is([]) });
const closed = (outcome: fc.Arbitrary<object>) =>
  fc.record({ stage: fc.constantFrom('open', 'closed'), by: actor, outcome });

const PANELS: [string, any, fc.Arbitrary<object>][] = [
  [
    'a receipt',
    renderReceipt,
    fc.record({
      ...common,
      asker: actor,
      approver: actor,
      items: some(fc.record({ ...change, diff: text, doubt: credit, lacksApproval: fc.boolean() })),
      inDraft: is([1, 2]),
      point: is({}),
      audience,
      discards: some(fc.record({ by: person, sequences: is([1]) })),
      moves: some(move),
    }),
  ],
  [
    'a notice of discarded work',
    renderDiscarded,
    fc.record({ ...common, askers: is([]), by: person, titles: some(title, 9) }),
  ],
  [
    'an Undo',
    renderWrite.bind(null, UNDO),
    fc.record({
      ...common,
      plan: fc.record({ discards: lines, stays: lines, audience }),
      state: closed(
        fc.record({
          kind: fc.constantFrom('restored', 'differs', 'broke', 'blocked'),
          names: some(text, 20),
          detail: text,
          obstacle: fc.record({ kind: is('turns'), askers: some(person), hasMore: is(false) }),
        }),
      ),
    }),
  ],
  [
    'a Roll back',
    renderWrite.bind(null, ROLLBACK),
    fc.record({ ...common, plan: move, state: closed(is({ kind: 'rolled_back' })) }),
  ],
  ['a page of changes', renderPage, page],
  ['a diff', renderDiff, fc.record({ page, change: entry, diff: text })],
];

test.each(PANELS)('whatever things are named, Slack accepts %s, and it pings nobody', (_, render, panels) => {
  fc.assert(
    fc.property(panels, (panel) => {
      const messages = render(panel, buttonsFor('1.1/a'), new Pager());
      for (const { text: fallback, blocks } of FORMS.flatMap((form) => inForm(form, messages))) {
        const sent = JSON.stringify(blocks);
        expect(() => acceptBlocks(JSON.parse(sent), 'message')).not.toThrow();
        expect([fallback, ...(sent.match(/"type":"mrkdwn","text":"(\\.|[^"])*/g) ?? [])].join()).not.toMatch(
          /<!here|<@/,
        );
      }
    }),
    { seed: 1, numRuns: 40, endOnFailure: true },
  );
});
