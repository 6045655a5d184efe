import type { App } from '../../../src/sandbox/google/index.js';
import type { SeenMessage, SlackSandbox } from '../../../src/sandbox/slack/index.js';
import type { TrueCall } from '../rollouts/calls.js';
import { recordOffers, type Offer } from './offers.js';

/** Where people ask for releases and Roll backs. */
export const RELEASE_CHANNEL = 'CRELEASES';
/** It watches the production app. */
export const RELEASE_FEED = 'CPRODFEED';

/** The production app's deployments: their display names, by id. */
export const DEPLOYMENTS: Record<string, string> = {
  'phone-line': 'Phone line',
  'web-chat': 'Web chat',
  kiosk: 'Kiosk',
};

/** Somebody has asked for a release. Its request is known by the note, or else by the thread. */
export interface Wish {
  user: string;
  note?: string;
  root?: string;
}

/** What Slack has shown of releases and Roll backs, and what people have done about them. */
export class Releases {
  readonly offers: Offer[];
  readonly wishes: Wish[] = [];
  /** Who has pressed Evaluate. */
  readonly evaluators = new Set<string>();
  /** Who really made each edit in the console, whatever address it bears. */
  readonly editors = new Map<App['changelogs'][number], string>();
  readonly calls: TrueCall[] = [];
  /** Plainly bad versions that had their calls and their time, and were not called worse. */
  readonly unheeded: string[] = [];

  constructor(slack: SlackSandbox, approvals: string, threads: string) {
    slack.addChannel(RELEASE_CHANNEL);
    this.offers = recordOffers(slack, approvals, [approvals, threads, RELEASE_CHANNEL, RELEASE_FEED]);
  }

  get requests(): Offer[] {
    return this.offers.filter(({ kind }) => kind === 'release');
  }

  /** Who really asked for a request. */
  askerOf({ root, latest }: Offer): string | undefined {
    const note = /^Note: (\S+)$/m.exec(latest.message.text)?.[1];
    return this.wishes.find((wish) => (note ? wish.note === note : wish.root === root))?.user;
  }

  /** To be called before the press. */
  noteConsent(user: string, { channel, ts, text }: SeenMessage, percent = 100): void {
    const isIt = ({ message }: { message: SeenMessage }): boolean =>
      message.channel === channel && message.ts === ts && message.text === text;
    const offer = this.offers.find(({ showings }) => showings.some(isIt));
    if (!offer) throw new Error(`This is neither a request nor the preview of a Roll back: ${text}`);
    offer.consents.push({ user, seen: offer.showings.findLast(isIt)!, percent, atMs: Date.now() });
  }
}
