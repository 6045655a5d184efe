import type { AppRules } from '../access/rules.js';
import { pathInApp } from '../google/names.js';
import type { AppFile } from './config-schema.js';

interface AppSettings {
  ARC_APP: string;
  ARC_APPS: string[];
  ARC_EDITORS: string[];
}

/** Joins the apps of arc.yml and those of the environment. An app in both has the file's rules. */
export function appsOf({ ARC_APP, ARC_APPS, ARC_EDITORS }: AppSettings, file: AppFile | undefined): AppRules[] {
  const described = file?.apps ?? [];
  return [...new Set([ARC_APP, ...described.map(({ name }) => name), ...ARC_APPS])].map((name) => {
    const own = described.find((app) => app.name === name);
    const production = own?.production ?? false;
    // Not every change raises a card, so on a production app nobody may ask unless they are listed.
    const users = own?.users ?? (production ? [] : undefined);
    return { ...own, name, production, users, editors: own?.editors ?? ARC_EDITORS };
  });
}

/** What is wrong only when the environment and the file are taken together. */
export function appProblems(apps: AppRules[], transport: 'stream' | 'poll'): string[] {
  const problems = new Set<string>();
  for (const { name, shortName, production, listeners } of apps) {
    const twin = apps.find((other) => !shortName && other.shortName && pathInApp(other.name, name) === '');
    if (twin) {
      problems.add(
        `ARC_APP or ARC_APPS holds ${name}, which looks like ${twin.shortName} of arc.yml without its rules. Spell the project as arc.yml does.`,
      );
    }
    // Whoever wrote that believes that the app's calls are kept from everybody else.
    if (listeners?.length && !production) {
      problems.add(
        `${shortName} has listeners in arc.yml, but is not a production app, so whoever may use it may read its calls. Add "production: true", or remove listeners.`,
      );
    }
    if (transport === 'poll' && production) {
      problems.add(
        `ARC_TRANSPORT=poll has no approval cards, so it cannot serve the production app ${shortName}. Use ARC_TRANSPORT=stream.`,
      );
    }
  }
  return [...problems];
}
