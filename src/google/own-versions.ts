// The bot knows its own versions by their labels, not by their creator: its account can change, and people may use it.
// These patterns decide what is deleted, and the first release wrote the first description. Only ever add to them.

const DESCRIPTIONS = {
  request: 'Saved before a request from Slack, so that its changes can be undone.',
  undo: 'Saved after an Undo from Slack, to check it.',
};
const DISPLAY_NAME = /^arc-slack \d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;
const FOR_RELEASE = 'Saved for a release from Slack.';
const RELEASE_NAME = /^Release \d{4}-\d\d-\d\d \d\d:\d\d:\d\d( UTC)?$/;
const ASKER = /^(?: Asked by .{1,100}: https?:\/\/\S+)?$/;

export interface VersionLabels {
  displayName: string;
  description: string;
}

function described(why: string, asker: string, threadUrl: string): string {
  const name = Array.from(asker.replace(/\s+/g, ' ').trim()).slice(0, 50).join('') || 'somebody';
  return `${why} Asked by ${name}: ${threadUrl}`;
}

function isDescribed(description: string, why: string): boolean {
  return description.startsWith(why) && ASKER.test(description.slice(why.length));
}

export function ownLabels(occasion: keyof typeof DESCRIPTIONS, asker: string, threadUrl: string): VersionLabels {
  return {
    displayName: `arc-slack ${new Date().toISOString()}`,
    description: described(DESCRIPTIONS[occasion], asker, threadUrl),
  };
}

export function releaseLabels(asker: string, threadUrl: string): VersionLabels {
  return {
    displayName: `Release ${new Date().toISOString().slice(0, 19).replace('T', ' ')} UTC`,
    description: described(FOR_RELEASE, asker, threadUrl),
  };
}

export function isOwnRelease({ displayName, description }: VersionLabels): boolean {
  return RELEASE_NAME.test(displayName) && isDescribed(description, FOR_RELEASE);
}

/** A version that somebody has renamed or described anew is theirs from then on. */
export function isOwnVersion({ displayName, description }: VersionLabels): boolean {
  return DISPLAY_NAME.test(displayName) && Object.values(DESCRIPTIONS).some((why) => isDescribed(description, why));
}

/** How many versions an app may hold. Releases need them too, so the bot stays clear of Google's limit. */
export const VERSION_LIMITS = {
  /** Google's own, which is fixed. */
  most: 200,
  /** With this many the bot saves no restore point. */
  full: 190,
  /** With more, the bot deletes its oldest restore points. */
  tidy: 150,
} as const;
