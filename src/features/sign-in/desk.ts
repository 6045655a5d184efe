import type { Command } from '../../conversation/command.js';
import type { Desk } from '../../conversation/desk.js';
import { showForm } from '../../conversation/form.js';
import { refreshHome, refreshOpenHome } from '../../conversation/home-entry.js';
import type { Grants } from '../../google/sign-in/grants.js';
import type { Action, Answer } from '../../runtime/action.js';
import type { EntryKinds } from '../../runtime/entries.js';
import type { Mail } from '../../runtime/mail.js';
import { wakeParked } from '../../runtime/parking.js';
import type { Declared } from '../../runtime/spec.js';
import type { Incoming } from '../../slack/events/intake.js';
import { say } from '../../ui/answers.js';
import { invitation, logOut, signOutDeactivated, takePasted, tellOfEnding } from './account.js';
import { queryIn } from './finish.js';
import { openOwnThread } from './own-session.js';
import { sendToDesk, SIGN_IN } from './spec.js';
import { BUTTON_VALUE, PASTE_FORM, pasteForm } from './view.js';

const NO_SIGN_IN = say('There is no signing in or out here: the bot works under one Google identity for everybody.');

function withGrants(desk: Desk, run: (grants: Grants) => Promise<Answer>): Answer | Promise<Answer> {
  const { grants } = desk.part(SIGN_IN).services.google;
  return grants ? run(grants) : NO_SIGN_IN;
}

function linkFor(desk: Desk, grants: Grants, person: string): Promise<Answer> {
  return invitation(desk.part(SIGN_IN).services, grants, { person, asker: desk.name });
}

function ownAction(desk: Desk, run: (grants: Grants) => Promise<Answer>): Action {
  return { may: 'use', anyApp: true, run: () => withGrants(desk, run) };
}

export async function receive(event: Incoming, mail: Mail): Promise<void> {
  if (event.kind === 'deactivated') return sendToDesk(mail, event.id, { kind: 'deactivated', person: event.user });
  if (event.kind === 'form' && event.name === PASTE_FORM)
    return sendToDesk(mail, event.id, { ...event, kind: 'pastedAddress', address: event.answers[0]?.words ?? '' });
  // The link itself is opened by the browser. Its click proves nothing.
  if (event.kind === 'click' && event.value === BUTTON_VALUE && event.verb !== 'google')
    return sendToDesk(mail, event.id, { ...event, kind: 'signInButton' });
  return undefined;
}

export const deskEntries: EntryKinds<Desk, Declared<typeof SIGN_IN, 'deskEntry'>> = {
  signInButton: {
    from: 'person',
    isNowhere: () => true,
    opensForm: (_, { verb }) => verb === 'paste',
    route: (desk, entry) =>
      ownAction(desk, async (grants) => {
        const { services } = desk.part(SIGN_IN);
        const { verb, user, channel, triggerId } = entry;
        if (verb === 'logout') return logOut(services, grants, user);
        if (verb === 'relink') return channel ? linkFor(desk, grants, user) : refreshHome(services.mail, user);
        return showForm(desk, triggerId, pasteForm(channel), { without: 'Type /arc login and the address.' });
      }),
  },
  pastedAddress: {
    from: 'person',
    isNowhere: () => true,
    route: (desk, entry) => ownAction(desk, (grants) => takePasted(desk, grants, entry.user, entry.address)),
  },
  ownSession: {
    from: 'person',
    route: (desk, entry, { name }) => ({ may: 'ask', app: entry.app, run: () => openOwnThread(desk, entry, name) }),
  },
  signedIn: {
    from: 'bot',
    async apply(desk, { person }) {
      const { services } = desk.part(SIGN_IN);
      await desk.persist(() => wakeParked(services, person));
      await refreshOpenHome(services, person);
    },
  },
  deactivated: {
    from: 'bot',
    apply: (desk, { person }) => desk.persist(() => signOutDeactivated(desk.part(SIGN_IN).services, person)),
  },
  grantEnded: { from: 'bot', apply: tellOfEnding },
};

export const commands: Command[] = [
  {
    word: 'login',
    about: 'sign in with Google, or see who you are signed in as',
    may: 'use',
    anyApp: true,
    isPersonal: true,
    fits: (_, { argument }) => !argument || !!queryIn(argument),
    run: (desk, { visitor: { id }, argument }) =>
      withGrants(desk, (grants) => (argument ? takePasted(desk, grants, id, argument) : linkFor(desk, grants, id))),
  },
  {
    word: 'logout',
    about: 'sign out, and revoke the bot’s access to your Google account',
    may: 'use',
    anyApp: true,
    isPersonal: true,
    actsAtOnce: true,
    run: (desk, { visitor }) => withGrants(desk, (grants) => logOut(desk.part(SIGN_IN).services, grants, visitor.id)),
  },
];
