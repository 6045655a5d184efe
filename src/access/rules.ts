/** Stands for an app where the bot has lost its record of which one is meant. Like one that has left the settings, it takes no action. */
export const UNKNOWN_APP = 'unknown';

/** What the settings say of one app. Lists of people hold user ids, user-group ids and `*`. */
export interface AppRules {
  /** Its resource name. */
  name: string;
  /** What people see and type. Only an app from arc.yml has one. */
  shortName?: string;
  production: boolean;
  /** Its own, or else those of ARC_EDITORS. */
  editors: string[];
  /** Who may ask besides its editors, out of the bot's `users` if those are set. Absent, the bot's `users` alone count. */
  users?: string[];
  /** Who may read its calls besides its editors, and gains nothing else. Only a production app has any. */
  listeners?: string[];
  /** Where, out of the places where the bot answers. Absent, in all of those. */
  channels?: string[];
  /** The channels whose new threads use it. */
  home?: string[];
  /** The channel where its editors decide. */
  approvals?: string;
  /** The ids of deployments that no real caller reaches, so that they may serve a production app's draft. */
  previews?: string[];
}

/** What the settings say of the bot as a whole. */
export interface Rules {
  /** Who may ask besides editors. Absent, each app admits its own `users` and nobody else. */
  users?: string[];
  editors: string[];
  /** Channel ids, `DM` and `*`. */
  channels: string[];
  /** Arc cannot ask for approval, so to ask is to edit. */
  askingEdits: boolean;
  /** The default app comes first. */
  apps: AppRules[];
}

/** An app of ARC_APPS has no rules of its own: all that keeps people from it is that only editors can choose it. */
export function isOpenToAll({ apps }: Rules, app: AppRules): boolean {
  return !!app.shortName || app.name === apps[0]?.name;
}
