import { actions, button, context, markup, notification, plain, section, type Message } from './blocks.js';
import { pack } from './pack.js';
import type { ProgressPanel, ResultPanel } from './panel.js';

const BAR_CELLS = 10;

export function renderProgress({ id, label, done = 0, total, ending }: ProgressPanel): Message[] {
  const filled = total ? Math.min(BAR_CELLS, Math.floor((done / total) * BAR_CELLS)) : 0;
  const bar = total ? `  ${'▰'.repeat(filled)}${'▱'.repeat(BAR_CELLS - filled)}  ${done} of ${total}` : '';
  const line = `${ending ? '' : '⏳ '}${label}${bar}`;
  return pack(
    line,
    [],
    [
      section(plain(line)),
      context(plain(ending ?? 'Running in the background. You can go on using this thread.')),
      ...(ending ? [] : actions(button(id, 'stop', 'Stop'))),
    ],
  );
}

function comparisonLines(previous: ResultPanel['previous']): string[] {
  if (!previous) return [];
  if (previous === 'none') return ['There is no earlier run of the same evaluations to compare with.'];
  if (previous === 'unreadable') return ['The earlier runs could not be read, so there is no comparison.'];
  const { passed, total, newlyFailing, newlyPassing } = previous;
  return [
    `Previous run: ${passed} of ${total} passed.`,
    ...(newlyFailing.length > 0 ? [`🔴 Newly failing: ${newlyFailing.join(', ')}`] : []),
    ...(newlyPassing.length > 0 ? [`🟢 Newly passing: ${newlyPassing.join(', ')}`] : []),
    ...(newlyFailing.length + newlyPassing.length === 0 ? ['Nothing newly fails or newly passes.'] : []),
  ];
}

/** The one message that pings anybody. It is a post of its own because an edit notifies nobody. */
export function renderResult({ asker, summary, previous }: ResultPanel): Message[] {
  const text = `<@${asker.id}> ${notification(summary)}`;
  const lines = comparisonLines(previous).map((line) => section(plain(line)));
  return [{ text, blocks: [section(markup(text)), ...lines] }];
}
