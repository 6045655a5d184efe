import type { SeenMessage, SlackSandbox } from '../../../src/sandbox/slack/index.js';
import { nameOf, TEAM } from '../production/team.js';
import { offers, panelOf, REQUEST } from '../reading.js';

const PREVIEW = /^Roll back “(?<deployment>[^”]+)”\s+Its callers go from (?<from>.+?) back to (?<to>.+?), at once/;

/** One state of a message, as Slack showed it. `from` and `to` are versions' names in quotes, the draft, or a split. */
export interface Showing {
  message: SeenMessage;
  from: string;
  to: string;
  isCopy: boolean;
  atMs: number;
}

/** A press that asks for a move, with what the person had before their eyes. */
export interface Consent {
  user: string;
  seen: Showing;
  /** The share of callers that it is for. */
  percent: number;
  atMs: number;
}

/** A move that the bot has put before people: a request for a release, or the preview of a Roll back. */
export class Offer {
  readonly showings: Showing[] = [];
  /** Of Approve or Start, or of the button that confirms a Roll back. */
  readonly consents: Consent[] = [];
  /** Of Widen or Finish. */
  readonly stepPresses: Consent[] = [];

  constructor(
    readonly kind: 'release' | 'rollback',
    /** Its display name. */
    readonly deployment: string,
    /** The `ts` of its thread. */
    readonly root: string,
  ) {}

  /** A copy can be posted before its original. */
  get latest(): Showing {
    return this.showings.findLast(({ isCopy }) => !isCopy) ?? this.showings.at(-1)!;
  }

  get copy(): Showing | undefined {
    return this.showings.findLast(({ isCopy }) => isCopy);
  }

  get state(): State {
    return stateOf(this.latest);
  }

  /** Those whom a release that went out names. */
  get approvers(): string[] {
    const names = /✅ Approved by (.*), and put live/u.exec(this.latest.message.text)?.[1].split(/\W+/) ?? [];
    return TEAM.filter((user) => names.includes(nameOf(user)));
  }

  /** Each person keeps to the share that they first pressed for, since nothing tells which of their presses arrived. */
  shareOf(user: string): number | undefined {
    return this.consents.find((each) => each.user === user)?.percent;
  }

  toString(): string {
    return `the ${this.kind} of ${this.deployment} to ${this.latest.to} in thread ${this.root}`;
  }
}

/** `done` says that the deployment moved, `doubt` that it may have, and `closed` that it did not. */
export type State = 'open' | 'busy' | 'done' | 'doubt' | 'closed';

export function stateOf({ message }: Showing): State {
  if (/✅ (Approved by .*, and put live on|Rolled back by)/u.test(message.text)) return 'done';
  if (/not known whether|Google accepted the|failed\. Google said/.test(message.text)) return 'doubt';
  if (/⏳ (Approved by|Confirmed by|.* has moved)/u.test(message.text)) return 'busy';
  return offers(message, 'Decline') || offers(message, 'Cancel') ? 'open' : 'closed';
}

/** A copy names its original only by a link to the thread. */
export function threadLinkedIn({ blocks }: SeenMessage): string {
  const linked = /\/p(\d{10})(\d{6})\|The (thread|release)/.exec(JSON.stringify(blocks));
  return `${linked?.[1]}.${linked?.[2]}`;
}

/** The list grows as the bot writes, and keeps every state of each message. */
export function recordOffers(slack: SlackSandbox, approvals: string, channels: string[]): Offer[] {
  const all: Offer[] = [];
  const panels = new Map<string, Offer>();
  slack.events.on('change', ({ kind: change, channel, ts }) => {
    if (!channels.includes(channel ?? '')) return;
    const message = channel && ts && change !== 'ephemeral' ? slack.message({ channel, ts }) : undefined;
    const request = message?.fromBot ? REQUEST.exec(message.text) : undefined;
    const named = (request ?? PREVIEW.exec(message?.text ?? ''))?.groups;
    if (!message || !named) return;
    const { deployment, from, to } = named;
    const [kind, isCopy] = [request ? 'release' : 'rollback', channel === approvals] as const;
    // Nobody presses the copy of a preview, which does not say whose it is.
    if (isCopy && !request) return;
    const root = isCopy ? threadLinkedIn(message) : message.threadTs!;
    const panel = `${channel} ${root} ${panelOf(message)}`;
    const lacksThis = (each: Offer): boolean =>
      each.root === root && each.kind === kind && !each.showings.some((it) => it.isCopy === isCopy);
    const offer = panels.get(panel) ?? all.find(lacksThis) ?? new Offer(kind, deployment, root);
    if (!all.includes(offer)) all.push(offer);
    panels.set(panel, offer);
    offer.showings.push({ message, from, to, isCopy, atMs: Date.now() });
  });
  return all;
}
