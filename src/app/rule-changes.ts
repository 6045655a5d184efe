import type { RuleChange } from '../access/audit.js';
import type { AppRules } from '../access/rules.js';
import type { Config } from './config.js';

// How one reading of arc.yml differs from the one before.

/** A record, so that a new key of an app does not compile until it is here. */
function valuesOf(app: AppRules | undefined): Record<Exclude<keyof AppRules, 'name'> | 'app', string[] | undefined> {
  const { name, shortName, production, editors, users, listeners, channels, home, approvals, previews } = app ?? {};
  const one = (value: string | undefined): string[] | undefined => (value === undefined ? undefined : [value]);
  return {
    app: one(name),
    shortName: one(shortName),
    production: production ? ['true'] : undefined,
    editors: editors?.toSorted(),
    users: users?.toSorted(),
    listeners: listeners?.toSorted(),
    channels: channels?.toSorted(),
    home: home?.toSorted(),
    approvals: one(approvals),
    previews: previews?.toSorted(),
  };
}

function changeOf(key: string, before: string[] | undefined, after: string[] | undefined, app?: string): RuleChange[] {
  if (JSON.stringify(before) === JSON.stringify(after)) return [];
  const only = (these: string[] = [], others: string[] = []): string[] => these.filter((id) => !others.includes(id));
  return [{ app, key, added: only(after, before), removed: only(before, after) }];
}

/** Of `accounts` it names the members, and not their addresses. */
export function changesBetween(before: Config, after: Config): RuleChange[] {
  const ofApps = [...new Set([...before.apps, ...after.apps].map(({ name }) => name))].flatMap((app) => {
    const [old, fresh] = [before, after].map(
      ({ apps }) => new Map(Object.entries(valuesOf(apps.find(({ name }) => name === app)))),
    );
    return [...(fresh ?? [])].flatMap(([key, values]) => changeOf(key, old?.get(key), values, app));
  });
  const [removed = [], added = []] = [before, after].map(({ accounts }) =>
    Object.keys(accounts).filter((id) => before.accounts[id] !== after.accounts[id]),
  );
  return [
    ...ofApps,
    ...changeOf('default', [before.ARC_APP], [after.ARC_APP]),
    ...(added.length + removed.length > 0 ? [{ key: 'accounts', added, removed }] : []),
  ];
}

/**
 * A file that is cut short can still be valid. So a production app loses no protection by what the new file lacks, only
 * by what it says. Any other key that goes missing admits fewer people, not more.
 */
export function droppedProtection({ file: before }: Config, { file: after }: Config): string[] {
  return (before?.apps ?? [])
    .filter(({ production }) => production)
    .flatMap((old) => {
      const fresh = after?.apps.find(({ name }) => name === old.name);
      const lead = `The production app ${old.shortName}`;
      if (!fresh) return `${lead} is no longer in it. If that is meant, restart the bot.`;
      if (fresh.production === undefined)
        return `${lead} has lost "production: true". If that is meant, write "production: false".`;
      if (!fresh.production) return [];
      return [
        ...(old.editors && !fresh.editors
          ? [`${lead} has lost its editors, so ARC_EDITORS would apply. If that is meant, list those people.`]
          : []),
        ...(old.approvals && !fresh.approvals
          ? [
              `${lead} has lost its approvals channel, so its editors would decide in DMs. If that is meant, restart the bot.`,
            ]
          : []),
        ...(old.channels && !fresh.channels
          ? [`${lead} has lost its channels, so it could be used anywhere. If that is meant, write 'channels: "*"'.`]
          : []),
      ];
    });
}
