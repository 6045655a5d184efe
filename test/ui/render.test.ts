import fc from 'fast-check';
import { expect, test } from 'vitest';
import { acceptBlocks } from '../../src/sandbox/slack/block-kit.js';
import { emptyTurn } from '../../src/conversation/fold/state.js';
import { FORMS } from '../../src/slack/message.js';
import { inForm } from '../../src/slack/fallback.js';
import { Pager } from '../../src/ui/markdown/pager.js';
import { renderReply } from '../../src/conversation/reply/view.js';
import { answerForm } from '../../src/features/approvals/form.js';
import { renderCard, renderCopy } from '../../src/features/approvals/view.js';
import { buttonsFor } from '../../src/ui/buttons.js';

const RENDER: Record<string, any> = { reply: renderReply, card: renderCard, copy: renderCopy };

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
  status: fc.record({
    state: fc.constantFrom('running', 'ended'),
    ending: fc.record({
      kind: fc.constantFrom('answered', 'failed'),
      failure: fc.record({ source: fc.constant('google'), fault: fc.record({ status: text, detail: text }) }),
    }),
  }),
  said: fc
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
  setAside: some(fc.record({ label: text })),
  suggestions: some(text, 30),
});
const card = fc.record({
  ...common,
  type: fc.constantFrom('card', 'copy'),
  words: text,
  deciders: some(actor, 20),
  involved: some(fc.constantFrom('U1', '*')),
  card: fc.record({
    tool: text,
    context: text,
    positiveLabel: text,
    targets: some(fc.record({ resource: text, displayName: text, action: text })),
  }),
  questions,
  thought: text,
  status: fc.record({
    state: fc.constantFrom('open', 'answered'),
    decision: fc.record({ by: actor, verb: fc.constant('answered'), words: text }),
  }),
});

test('whatever Arc and people write, Slack accepts every message of every panel in every form', () => {
  fc.assert(
    fc.property(fc.oneof(reply, card), (panel) => {
      const messages = RENDER[panel.type](panel, buttonsFor(panel.id), new Pager());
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
      const { blocks } = answerForm(panel as never, { name: 'arc_answer', channel: 'C1', reference: panel.id });
      expect(() => acceptBlocks(JSON.parse(JSON.stringify(blocks)), 'modal')).not.toThrow();
    }),
    { seed: 1, numRuns: 50, endOnFailure: true },
  );
});
