import type { AppRules } from '../../access/rules.js';
import type { Config } from '../config.js';
import type { Google } from '../../google/connect.js';
import { faultOf, hasStatus, lastingAdvice } from '../../google/error.js';
import { partsOf } from '../../google/names.js';
import { roleFor } from '../../google/roles.js';
import { ownBucket } from '../../google/storage.js';
import { explainFault } from '../../ui/failure.js';
import { checkDeployments } from './deployments.js';
import { check, type Finding } from './finding.js';
import { checkChangelogOrder, checkVersionRoom } from './history.js';
import { checkPermissions } from './permissions.js';

const STORAGE = ['storage.objects.create', 'storage.objects.get'];

async function checkBucket({ storage }: Google, config: Config, app: string): Promise<Finding> {
  const { ok, note, fail } = check('app.bucket');
  for (const bucket of storage.bucketsFor(app)) {
    try {
      const held = await storage.held(app, bucket, STORAGE);
      const roles = [...new Set(STORAGE.filter((permission) => !held.includes(permission)).map(roleFor))];
      if (roles.length === 0) return ok(`Attachments and artifacts: gs://${bucket}`, 'bucket');
      return fail(
        `Attachments and artifacts: no access to gs://${bucket}`,
        `Grant the bot's account ${roles.join(' and ')} on the bucket.`,
        'PERMISSION_DENIED',
      );
    } catch (error) {
      if (!hasStatus(error, 'NOT_FOUND'))
        return fail(
          `gs://${bucket} cannot be checked (${faultOf(error).status})`,
          lastingAdvice(faultOf(error)) ?? 'Check the network and ARC_STORAGE_URL.',
          faultOf(error).status,
        );
    }
  }
  if (config.ARC_BUCKET)
    return fail(`gs://${config.ARC_BUCKET} does not exist`, 'Create it, or correct ARC_BUCKET.', 'NOT_FOUND');
  const own = ownBucket(app);
  return note(
    'There is no bucket for attachments yet',
    own
      ? `Create it with \`${own.create}\`, or attach one file to Arc in the console, or set ARC_BUCKET.`
      : "Its name needs the project's plain id, so set ARC_BUCKET.",
  );
}

export async function* checkApp(google: Google, config: Config, rules: AppRules): AsyncGenerator<Finding> {
  const { name: app, shortName } = rules;
  const { ok, fail } = check('app');
  try {
    const { displayName = app, locked } = await google.studio.describe(app);
    yield ok(
      `App ${shortName ? `${shortName}: ` : ''}${displayName} (${app})`,
      `${displayName}${rules.production ? ' (production)' : ''}`,
    );
    if (locked)
      yield {
        ...check('app.locked').aside(`${shortName ?? displayName} is locked, so Arc cannot change it`),
        brief: 'locked',
      };
  } catch (error) {
    const fix = hasStatus(error, 'NOT_FOUND')
      ? `Copy the app's address from the console into ${shortName ? `arc.yml, under ${shortName}` : 'ARC_APP or ARC_APPS'}.`
      : explainFault(faultOf(error), app);
    return yield fail(`App ${app} cannot be read (${faultOf(error).status})`, fix, faultOf(error).status);
  }
  yield* checkPermissions(google, config, app);
  yield* checkDeployments(google.studio, rules);
  yield* checkChangelogOrder(google.studio, app);
  if (config.ARC_RESTORE_POINTS) yield* checkVersionRoom(google.studio, app);
  return yield await checkBucket(google, config, app);
}

export async function* checkCredentials(google: Google, config: Config): AsyncGenerator<Finding> {
  const { ok, note, fail } = check('google.credentials');
  try {
    await google.credentials(partsOf(config.ARC_APP).project);
  } catch (error) {
    const fix =
      'Run `gcloud auth application-default login`, or point GOOGLE_APPLICATION_CREDENTIALS at a key, or attach a service account.';
    const advice = lastingAdvice(faultOf(error));
    if (advice) return yield fail('Google refuses the bot’s credentials', `${advice} ${fix}`, faultOf(error).reason);
    return yield fail(`No Google credentials: ${faultOf(error).detail}`, fix, faultOf(error).status);
  }
  if (config.ARC_IDENTITY === 'personal')
    yield ok(
      'The checks below are for GOOGLE_ACCESS_TOKEN’s account. The bot itself does not use that token',
      'checked as GOOGLE_ACCESS_TOKEN’s account, which the bot does not use',
    );
  else
    yield config.GOOGLE_ACCESS_TOKEN
      ? note(
          'GOOGLE_ACCESS_TOKEN expires within an hour',
          'For lasting use, unset it and use Application Default Credentials.',
        )
      : ok('Application Default Credentials give a token', 'Application Default Credentials');
  return undefined;
}
