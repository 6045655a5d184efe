import type { KnownBlock } from '@slack/types';
import { appLink } from '../../ui/app-label.js';
import { actions, context, markup, oneLine, plain, section, type Message } from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import type { Pager } from '../../ui/markdown/pager.js';
import { pack } from '../../ui/pack.js';
import type { Exchange } from './spec.js';
import { closingSentence, doubtBlocks, NO_GUARANTEE, silenceSentence, stepsAndTime } from './wording.js';

type ChatButtons = Buttons<'again' | 'review' | 'variables' | 'restart' | 'meant'>;

const EXPIRY = {
  replaced: 'The session had expired, as it does after 30 minutes, so the agent remembers nothing from before.',
  refused: 'The agent did not answer, most likely because the session has expired. Your next message starts a new one.',
};

function offersOf({ offers, opening, again }: Exchange, button: ChatButtons): KnownBlock[] {
  if (!offers) return [];
  if (offers === 'resume') return actions(button('restart', 'Restart the test chat'));
  return actions(
    ...(again ? [button('again', 'Ask again')] : []),
    button('review', 'Hand to Arc'),
    button('variables', 'Set variables'),
    button('restart', 'Restart'),
    ...(opening ? [button('meant', 'I meant to ask Arc')] : []),
  );
}

export function renderExchange(panel: Exchange, button: ChatButtons, pager: Pager): Message[] {
  const { attempt, app, expiry } = panel;
  const answer = attempt.state === 'answered' ? attempt : undefined;
  const draft = panel.opening || app.production ? [markup(`Draft of ${appLink(app)}`)] : [];
  const head = [context(plain(`🎧 ${answer?.agent ?? 'Your agent'}, not Arc`), ...draft)];
  if (panel.repeated) head.push(context(plain(`Asked again, in a new session: “${oneLine(panel.repeated, 200)}”`)));
  const silence = attempt.state === 'answered' ? 'The agent said nothing.' : silenceSentence(attempt, app.name);
  const sentences = [
    expiry && EXPIRY[expiry],
    !answer?.text && !answer?.closing && !(answer && expiry === 'refused') && silence,
    answer?.closing && closingSentence(answer.closing),
  ].filter((sentence) => typeof sentence === 'string');
  const notes = [
    answer && expiry !== 'refused' && stepsAndTime(answer),
    panel.hadFiles && 'Files and forwarded messages do not reach the agent.',
    panel.opening && `Replies in this thread go to the agent as a caller’s. ${NO_GUARANTEE}`,
  ].filter((note) => typeof note === 'string');
  return pack(
    sentences[0] ?? 'The agent has answered.',
    pager.pages(answer?.text ?? ''),
    [
      ...sentences.map((sentence) => section(plain(sentence))),
      ...doubtBlocks(attempt),
      ...notes.map((note) => context(plain(note))),
      ...offersOf(panel, button),
    ],
    head,
  );
}
