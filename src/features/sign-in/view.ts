import type { Button, KnownBlock, ModalView } from '@slack/types';
import { explainCode, isListed } from '../../google/refusals.js';
import type { SignOut, Standing } from '../../google/sign-in/grants.js';
import { EMAIL_SCOPE } from '../../slack/manifest.js';
import { sayBlocks } from '../../ui/answers.js';
import { actions, context, plain, section, type Message } from '../../ui/blocks.js';
import { buttonsFor } from '../../ui/buttons.js';
import { modal, wordsInput } from '../../ui/forms.js';
import type { Outcome } from './finish.js';
import type { Offer } from './link.js';

/** What this feature's buttons carry, and the name of its form. Both stand in Slack for good. */
export const BUTTON_VALUE = 'sign-in';
export const PASTE_FORM = 'arc_signin';

const button = buttonsFor(BUTTON_VALUE);

export function offerBlocks(offer: Offer): KnownBlock[] {
  if (offer.kind === 'no-email') {
    const fix = offer.lacksScope
      ? `The bot may not read it. Ask whoever runs the bot to give the Slack app the scope ${EMAIL_SCOPE}.`
      : `Your profile has none. Ask whoever runs the bot to put ${offer.person} and your Google address under accounts in arc.yml.`;
    return [section(plain(`You cannot sign in yet: your Google address must match your Slack email. ${fix}`))];
  }
  const open: Button = { ...button('google', 'Sign in with Google', { style: 'primary' }), url: offer.url };
  const paste = offer.mustPaste ? [button('paste', 'Paste the address')] : [];
  const how = offer.mustPaste
    ? ' Google then sends you to a page that does not load. Copy that page’s address, and press Paste the address.'
    : '';
  return [
    ...actions(open, ...paste, button('relink', 'New link')),
    context(plain(`Sign in as ${offer.email}. The link is yours alone, and works once, for ten minutes.${how}`)),
  ];
}

export function offerMessage(lead: string, offer: Offer): Message {
  return sayBlocks(lead, [section(plain(lead)), ...offerBlocks(offer)]);
}

export function standingSentence(standing: Standing): string {
  switch (standing.state) {
    case 'none':
      return 'Arc works under your own Google account here, and you are not signed in.';
    case 'ended':
      return standing.code && standing.code !== 'invalid_grant'
        ? `Your Google sign-in as ${standing.email} has ended. ${explainCode(standing.code, 'person')}`
        : `Your Google sign-in as ${standing.email} was revoked or has expired.`;
    case 'active':
      return `You are signed in to Google as ${standing.email}. Arc works with that account’s rights.`;
  }
}

export function signedInBlocks(standing: Standing): KnownBlock[] {
  return [section(plain(standingSentence(standing))), ...actions(button('logout', 'Sign out'))];
}

export function signOutSentence(outcome: SignOut): string {
  const waits = 'Whatever the bot follows for you waits until you sign in again with /arc login.';
  switch (outcome) {
    case 'none':
      return 'You are not signed in.';
    case 'revoked':
      return `You are signed out: the bot’s access to your Google account is revoked, and its token deleted. ${waits}`;
    case 'unrevoked':
      return `You are signed out and the bot’s token is deleted, but Google could not be told. Remove the bot’s access at myaccount.google.com/connections. ${waits}`;
  }
}

export function pasteForm(channel: string): ModalView {
  return modal({ name: PASTE_FORM, channel, reference: BUTTON_VALUE }, 'Finish signing in', [
    section(plain('After you agree, Google sends you to a page that does not load. Copy all of its address.')),
    wordsInput(0, 'Address', false),
  ]);
}

export const NOT_AN_ADDRESS =
  'That is not the address that Google sent you to. Sign in first, then copy the whole address of the page that does not load: it holds “state=” and “code=”.';

const ANEW = 'Type /arc login in Slack for a new link';

/** The same words serve the browser's page and the answer in Slack. */
export function outcomeWords(outcome: Outcome): { title: string; advice: string } {
  switch (outcome.kind) {
    case 'signed-in':
      return {
        title: 'You are signed in',
        advice: `Arc now works for you as ${outcome.email}. Whatever waited for this goes on in Slack.`,
      };
    case 'wrong-account':
      return {
        title: 'That is not the account for this link',
        advice: `${outcome.email} is not the address of the Slack member whose link this is, so nothing was connected. ${ANEW} of your own, and choose the account that it names. If your Google address differs from your Slack one, ask whoever runs the bot to put it under accounts in arc.yml.`,
      };
    case 'untrusted':
      return {
        title: 'Google does not vouch for that address',
        advice: `${outcome.email} is not a verified Gmail or Google Workspace address, so nothing was connected. ${ANEW}, and choose your organisation’s account.`,
      };
    case 'unticked':
      return {
        title: 'Arc needs every box ticked',
        advice: `You did not allow ${outcome.services.join(' or ')}, so nothing was connected. ${ANEW}, and tick them all.`,
      };
    case 'declined':
      return { title: 'You did not sign in', advice: `Nothing was connected. ${ANEW}.` };
    case 'expired':
      return { title: 'This link has expired', advice: `A link works for ten minutes. ${ANEW}.` };
    case 'used':
      return {
        title: 'This link was already used',
        advice: `If you have just signed in with it, you are done. Otherwise nothing was connected. ${ANEW}.`,
      };
    case 'unknown-link':
      return { title: 'The bot does not know this link', advice: `It may be old or cut short. ${ANEW}.` };
    case 'not-yours':
      return { title: 'This link is somebody else’s', advice: `Nothing was connected. ${ANEW} of your own.` };
    case 'unreachable':
      return {
        title: 'The sign-in could not be finished just now',
        advice: 'The bot could not reach Google or Slack. Load or paste the same address again in a moment.',
      };
    case 'failed':
      if (isListed(outcome.code))
        return {
          title: 'The sign-in was refused',
          advice: `Nothing was connected. ${explainCode(outcome.code, 'person')}`,
        };
      return {
        title: 'The sign-in was refused',
        advice: `Nothing was connected (${outcome.code}). ${ANEW}. If it happens again, ask whoever runs the bot to run arc-slack doctor.`,
      };
  }
}
