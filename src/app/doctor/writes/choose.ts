import type { AppRules } from '../../../access/rules.js';
import { lastSegment, parseApp, pathInApp } from '../../../google/names.js';
import { check, type Finding } from '../finding.js';
import { obstacleTo } from './obstacle.js';
import type { Run } from './run.js';

const { fail } = check('writes.app');

const labelOf = ({ shortName, name }: AppRules): string => shortName ?? lastSegment(name);

function named(apps: AppRules[], typed: string): AppRules[] {
  const [word, name] = [typed.trim().toLowerCase(), parseApp(typed)];
  if (name) return apps.filter((app) => pathInApp(app.name, name) === '');
  const byShortName = apps.filter(({ shortName }) => shortName?.toLowerCase() === word);
  return byShortName.length > 0 ? byShortName : apps.filter((app) => lastSegment(app.name).toLowerCase() === word);
}

/** The first app of the settings that may be rehearsed on, out of those that `typed` names. */
export async function chooseApp(
  reach: Pick<Run, 'google' | 'config' | 'clock' | 'signal'>,
  typed: string | undefined,
): Promise<AppRules | Finding> {
  const { apps } = reach.config;
  const candidates = typed === undefined ? apps : named(apps, typed);
  if (candidates.length === 0)
    return fail(`--writes: the settings have no app "${typed}"`, `Name one of these: ${apps.map(labelOf).join(', ')}.`);
  const reasons: string[] = [];
  for (const rules of candidates) {
    const obstacle = await obstacleTo(reach, rules);
    if (!obstacle) return rules;
    reasons.push(`${labelOf(rules)} ${obstacle}`);
  }
  return fail(
    `Nothing was rehearsed: ${reasons.join('; ')}`,
    'It takes an app that is not production, has no deployment and is not locked or frozen. Create an empty one in the console, and add it to ARC_APPS for this run.',
  );
}
