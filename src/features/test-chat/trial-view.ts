import { authorOf } from '../../runtime/action.js';
import { productionMark } from '../../ui/app-label.js';
import { actions, clip, context, plain, section, type Message } from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import { explain } from '../../ui/failure.js';
import { pack } from '../../ui/pack.js';
import { canAskAgain, recencyIn, type Attempt, type Trial } from './spec.js';
import { closingSentence, doubtBlocks, silenceSentence, stepsAndTime } from './wording.js';

/** Slack allows 2,000 in a field. */
const FIELD_CHARS = 2_000;
const MOST_WORDS_CHARS = 1_200;

function answerText(attempt: Attempt, app: string): string {
  if (attempt.state !== 'answered') return silenceSentence(attempt, app);
  const { text, closing } = attempt;
  const words = text ? `“${clip(text, MOST_WORDS_CHARS)}”` : 'The agent said nothing.';
  return [words, closing && closingSentence(closing), `(${stepsAndTime(attempt)})`].filter(Boolean).join('\n');
}

function liveText({ live, app }: Trial): string {
  switch (live.kind) {
    case 'unchosen':
      return '⏳ Looking for a deployment…';
    case 'none':
      return 'No deployment serves a saved version, so there is nothing to compare with.';
    case 'stopped':
      return '⏹ Stopped.';
    case 'unreadable':
      return `The deployments could not be read. ${explain(live.failure, app.name)}`;
    case 'deployment':
      return `☎️ ${live.name}, as deployed\n${answerText(live.attempt, app.name)}`;
  }
}

function draftTitle(draft: Attempt): string {
  const kind = draft.state === 'answered' ? recencyIn(draft)?.kind : undefined;
  if (kind === 'arriving') return 'The draft, perhaps without the last edit';
  return kind === 'current' ? 'The draft, as it is now' : 'The draft';
}

export function renderTrial(trial: Trial, button: Buttons<'again' | 'compare'>): Message[] {
  const { cause, sentence, draft, app, others, repeats } = trial;
  const heading = `${authorOf(cause).name} tried, as a caller: “${sentence}”`;
  const sides = [`🎧 ${draftTitle(draft)}\n${answerText(draft, app.name)}`, liveText(trial)];
  const repeat = repeats
    ? [plain(`${cause.by.name} asked the draft again${repeats > 1 ? ` (try ${repeats + 1})` : ''}`)]
    : [];
  return pack(
    heading,
    [],
    [
      section(plain(heading)),
      { type: 'section', fields: sides.map((side) => plain(side, FIELD_CHARS)) },
      ...doubtBlocks(draft),
      context(plain('These are your agent’s answers, not Arc’s'), ...productionMark(app), ...repeat),
      ...actions(
        ...(canAskAgain(trial) ? [button('again', 'Ask again')] : []),
        ...others.flatMap(({ name, wasTried }, index) =>
          wasTried ? [] : button('compare', `Compare with ${name}`, { index }),
        ),
      ),
    ],
  );
}
