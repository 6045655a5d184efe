import { cardSupportResources } from '../../../src/sandbox/google/card-support.js';
import type { App, Call, GoogleSandbox } from '../../../src/sandbox/google/index.js';
import type { MessageRef, SlackSandbox } from '../../../src/sandbox/slack/index.js';
import { DEPLOYMENTS } from '../releases/record.js';

const PROJECT = 'projects/live-project/';
export const PRODUCTION_APP = `${PROJECT}locations/us/apps/card-support`;

export const EDITORS = ['UANA', 'UBEN', 'UCLEO'];
/** An editor who never talks to Arc. With personal sign-in, nothing would tell her console edits from her turns'. */
export const CONSOLE_EDITOR = 'UDORA';
export const ALL_EDITORS = [...EDITORS, CONSOLE_EDITOR];
/** May ask, and nothing more. */
export const MEMBER = 'UMILO';
export const TEAM = [...ALL_EDITORS, MEMBER];

export const TEAM_CHANNEL = 'CPROD';
export const TEAM_APPROVALS = 'CPRODAPPROVALS';
/** Editors type their commands in any of these. */
export const TEAM_CHANNELS = [TEAM_CHANNEL, TEAM_APPROVALS, 'CINCIDENT'];

/** The app's part of arc.yml. */
export const PRODUCTION_RULES = {
  app: PRODUCTION_APP,
  production: true,
  editors: ALL_EDITORS,
  users: [MEMBER],
  approvals: TEAM_APPROVALS,
};

/** UANA is Ana. */
export function nameOf(user: string): string {
  return user[1] + user.slice(2).toLowerCase();
}

/** Whether a resource is the production app's. Its operations lie beside it, in its project. */
export function isProduction(name: string): boolean {
  return name.startsWith(PROJECT);
}

/** One press of a card's Approve or Decline. */
export interface Press {
  card: string;
  label: string;
  user: string;
  atMs: number;
}

/** One press of the button that confirms an Undo. */
export interface Confirmation {
  preview: MessageRef;
  user: string;
  atMs: number;
}

/** `/arc freeze` or `/arc unfreeze`. To type it again, because nothing came of it, makes no new one. */
export interface Command {
  verb: 'freeze' | 'unfreeze';
  user: string;
  channel: string;
  typedAt: number;
  /** Another command followed at once, so this one may have been overridden. */
  isCrossed: boolean;
}

/** The production app, and what its people have done. */
export class Production {
  readonly app: App;
  readonly presses: Press[] = [];
  readonly confirmations: Confirmation[] = [];
  readonly commands: Command[] = [];
  /** From when a freeze is typed until it has ended. People expect refusals meanwhile. */
  mayBeFrozen = false;
  /** Slack shows a person one form at a time, so these people's other presses wait. */
  readonly atForm = new Set<string>();
  /** Somebody is about to set off a write, before which the bot is likely to make these reads. */
  beforeWrite: (reads: Call['method'][]) => void = () => {};

  constructor(slack: SlackSandbox, google: GoogleSandbox) {
    for (const id of TEAM) slack.addPerson({ id, name: nameOf(id) });
    for (const id of TEAM_CHANNELS) slack.addChannel(id);
    const resources = cardSupportResources(PRODUCTION_APP);
    // Short instructions keep every diff within its message.
    for (const [path, resource] of Object.entries(resources))
      if (path.startsWith('agents/')) resource.instruction = 'As first released.';
    this.app = google.addApp(PRODUCTION_APP, 'Live Support', resources);
    const first = google.saveVersion('First release', undefined, this.app);
    // Each has served the draft, so a Roll back that goes too far has that to go back to.
    for (const id of Object.keys(DEPLOYMENTS))
      for (const serves of ['draft', first]) google.deploy(id, serves, undefined, this.app);
  }
}
