import { holds } from '../access/policy.js';
import type { AppRules, Rules } from '../access/rules.js';

// Whom the settings admit, and what to say when that is nobody.

interface AccessSettings {
  ARC_EDITORS: string[];
  ARC_USERS?: string[];
  ARC_CHANNELS: string[];
  ARC_IDENTITY: 'shared' | 'personal';
  ARC_TRANSPORT: 'stream' | 'poll';
}

export function rulesOf(settings: AccessSettings, apps: AppRules[]): Rules {
  return {
    // Whoever may ask can change the app with the bot's rights. Only where people sign in does IAM tell them apart.
    users: settings.ARC_USERS ?? (settings.ARC_IDENTITY === 'personal' ? ['*'] : undefined),
    editors: settings.ARC_EDITORS,
    channels: settings.ARC_CHANNELS,
    askingEdits: settings.ARC_TRANSPORT === 'poll',
    apps,
  };
}

/** Only Slack knows who is in a group, so one may hold anybody. */
function mayBeSame(one: string, other: string): boolean {
  return one === other || [one, other].some((id) => id === '*' || id.startsWith('S'));
}

export function admitsNobody(rules: Rules, app: AppRules): boolean {
  if (app.editors.length > 0) return false;
  const ofBot = rules.users ?? app.users ?? [];
  const ofApp = app.users ?? ofBot;
  return rules.askingEdits || !ofApp.some((id) => ofBot.some((other) => mayBeSame(id, other)));
}

function hasNoPlace({ channels: ofBot }: Rules, { channels: ofApp = ofBot }: AppRules): boolean {
  return !ofApp.some((id) => holds(ofBot, id)) && !ofBot.some((id) => holds(ofApp, id));
}

const POLLING = 'Only editors may ask with ARC_TRANSPORT=poll, which has no approval cards.';

function editorsMissing({ askingEdits }: Rules): string {
  const others = askingEdits ? POLLING : 'ARC_USERS names who else may ask, and * there is every full member.';
  return `ARC_EDITORS is missing, so nobody may ask. Set it to your member id (profile > Copy member ID). ${others}`;
}

function peopleMissing(rules: Rules, { shortName, users }: AppRules): string {
  const start = `Nobody may ask on ${shortName}: it has no editors`;
  const fix = 'Give it editors, as in "editors: [U0123ABCD]"';
  if (rules.askingEdits) return `${start}. ${POLLING} ${fix}.`;
  if (rules.users && users?.length)
    return `${start}, and none of its users is in ARC_USERS. ${fix}, or add its users to ARC_USERS.`;
  return `${start} and no users. ${fix}.`;
}

/** A home in which the app could not be asked, or which another app has too. */
function homeProblems({ apps, channels }: Rules, app: AppRules): string[] {
  const { shortName, home = [] } = app;
  return home.flatMap((id) => {
    const first = apps.find((each) => each.home?.includes(id));
    if (first !== app)
      return `${id} is the home of both ${first?.shortName} and ${shortName}. New threads there can use only one app, so remove it from one.`;
    if (app.channels && !holds(app.channels, id))
      return `${id} is a home of ${shortName}, but not one of its channels. Add it to its channels, or remove it from home.`;
    return holds(channels, id)
      ? []
      : `${id} is a home of ${shortName}, but not in ARC_CHANNELS. Add it there, or remove it from home.`;
  });
}

/** The apps on which nobody could ask, each with its fix, by where the fix belongs. */
export function closedApps(rules: Rules): { ofSettings: string[]; ofFile: string[] } {
  const closed = rules.apps.filter((app) => admitsNobody(rules, app));
  const nowhere = rules.apps.filter((app) => hasNoPlace(rules, app));
  return {
    ofSettings: closed.some(({ shortName }) => !shortName) ? [editorsMissing(rules)] : [],
    ofFile: [
      ...closed.filter(({ shortName }) => shortName).map((app) => peopleMissing(rules, app)),
      ...rules.apps.flatMap((app) => homeProblems(rules, app)),
      ...nowhere.map(
        ({ shortName }) =>
          `Nobody may ask on ${shortName}: none of its channels is in ARC_CHANNELS. Add one of them there, or change its channels.`,
      ),
    ],
  };
}
