import { sayBlocks } from '../../ui/answers.js';
import { appTitle } from '../../ui/app-label.js';
import { actions, context, markup, plain, section, type Message } from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import { reasonClause } from '../../ui/freeze.js';
import type { LockOffer, Offer } from './spec.js';

function questionOf({ apps, reason, question, earlier }: Offer): string {
  const [only, another] = apps.map(appTitle);
  if (!only) return question ? 'Is this a question for Arc?' : 'Nothing was frozen.';
  if (!question) return 'This has frozen nothing yet. It could be about several apps. Which do you mean?';
  if (earlier) {
    const ask = reason ? `Add the reason “${reason}”` : 'Freeze it again';
    return `${earlier.by.name} has already frozen ${only}${reasonClause(earlier)}. ${ask}, or is this a question for Arc?`;
  }
  const why = reason ? ` with the reason “${reason}”` : '';
  return `${another ? 'This has frozen nothing yet. Freeze an app' : `Nothing is frozen yet. Freeze ${only}`}${why}, or is this a question for Arc?`;
}

export function renderOffer(offer: Offer, button: Buttons<'freeze' | 'ask'>): Message[] {
  const { apps, reason, question, editors } = offer;
  const text = questionOf(offer);
  return [
    sayBlocks(text, [
      section(plain(text)),
      ...(editors === undefined
        ? []
        : [context(markup(`Only editors may freeze the app${editors && `: ${editors}`}.`))]),
      ...(reason && apps.length > 0 ? [context(plain('Everybody who meets the freeze will see the reason.'))] : []),
      ...actions(
        ...apps.map((app, index) => button('freeze', `Freeze ${app.label}`, { index, style: 'danger' })),
        ...(question ? [button('ask', 'Ask Arc')] : []),
      ),
    ]),
  ];
}

export function renderLockOffer({ app }: LockOffer, button: Buttons<'unlock'>): Message[] {
  const text = `${appTitle(app)} is not frozen from Slack, but it is locked in CX Agent Studio. Google does not say by whom or why.`;
  return [sayBlocks(text, [section(plain(text)), ...actions(button('unlock', 'Lift the lock', { style: 'danger' }))])];
}
