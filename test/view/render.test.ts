import fc from 'fast-check';
import { expect, test } from 'vitest';
import { acceptBlocks } from '../../src/sandbox/slack/block-kit.js';
import { emptyTurn } from '../../src/turn/state.js';
import { FORMS, inForm } from '../../src/view/fallback.js';
import { answerForm } from '../../src/view/forms.js';
import { Pager } from '../../src/view/markdown/pager.js';
import type { CardPanel, Panel } from '../../src/view/panel.js';
import { render } from '../../src/view/render.js';

const piece = fc.constantFrom(
  '',
  ' ',
  'word ',
  '<!here> ',
  '&',
  '😀',
  '\n',
  '# h\n\n',
  '---\n\n',
  '|a|b|\n|-|-|\n|1|2|\n\n',
  '```\n',
  '`<@U1>` ',
);
const text = fc
  .array(fc.tuple(piece, fc.constantFrom(1, 1, 3, 40, 700)), { maxLength: 3 })
  .map((runs) => runs.map(([each, times]) => each.repeat(times)).join(''));
const some = <T>(item: fc.Arbitrary<T>, maxLength = 3) => fc.array(item, { maxLength, size: 'max' });
const actor = fc.record({ id: fc.constant('U1'), name: text.map((name) => name.slice(0, 80)) });
const common = {
  id: fc.constant('1.1/a'),
  asker: actor,
  app: fc.record({ name: fc.constant('projects/p/locations/l/apps/a'), label: text }),
};
const questions = some(fc.record({ question: text, options: some(fc.record({ title: text, details: text }), 30) }));

const reply = fc.record({
  ...common,
  type: fc.constant('reply'),
  phase: fc.constantFrom('working', 'ended'),
  turn: fc
    .record({
      text,
      activity: text,
      tools: some(fc.record({ id: text, name: text, state: fc.constant('done') }), 9),
      payloads: some(fc.record({ title: text, value: fc.dictionary(text, text, { maxKeys: 2 }) })),
    })
    .map((parts) => ({ ...emptyTurn(), ...parts })),
  heading: text,
  notes: some(text),
  waiting: fc.nat(20),
  suggestions: some(text, 30),
  failure: fc.option(fc.record({ status: text, detail: text }), { nil: undefined }),
});
const card = fc.record({
  ...common,
  type: fc.constant('card'),
  card: fc.record({
    tool: text,
    context: text,
    positiveLabel: text,
    targets: some(fc.record({ resource: text, displayName: text, action: text })),
  }),
  questions,
  thought: text,
  state: fc.constantFrom('open', 'answered'),
  decision: fc.record({ by: actor, verb: fc.constant('answered'), words: text }),
});
const receipt = fc.record({
  ...common,
  type: fc.constant('receipt'),
  changes: some(
    fc.record({ action: fc.constant('Update'), type: fc.constant('Agent'), name: text, author: text, diff: text }),
  ),
});

test('whatever Arc and people write, Slack accepts every message of every panel in every form', () => {
  fc.assert(
    fc.property(fc.oneof(reply, card, receipt), (panel) => {
      const messages = render(panel as unknown as Panel, new Pager());
      for (const { text: fallback, blocks } of FORMS.flatMap((form) => inForm(form, messages))) {
        expect(() => acceptBlocks(JSON.parse(JSON.stringify(blocks)), 'message')).not.toThrow();
        expect(fallback.length).toBeLessThanOrEqual(4_000);
        expect(fallback).not.toMatch(/<[!@]/);
      }
    }),
    { seed: 1, numRuns: 100, endOnFailure: true },
  );
});

test('and every form of questions', () => {
  fc.assert(
    fc.property(card, (panel) => {
      const { blocks } = answerForm(panel as unknown as CardPanel, 'C1');
      expect(() => acceptBlocks(JSON.parse(JSON.stringify(blocks)), 'modal')).not.toThrow();
    }),
    { seed: 1, numRuns: 50, endOnFailure: true },
  );
});
