import type { Config } from '../config.js';
import type { Google } from '../google/connect.js';
import { faultOf, hasStatus } from '../google/error.js';
import { partsOf, sessionName } from '../google/names.js';
import { explainFault } from '../view/failure.js';
import { fail, note, ok, type Finding } from './finding.js';

/** A name that nothing has. Google checks the permission first, so NOT_FOUND shows that we hold it. */
const NOTHING = 'arc-slack-doctor-probe';
const STORAGE = {
  'storage.objects.create': 'roles/storage.objectCreator',
  'storage.objects.get': 'roles/storage.objectViewer',
};

type Probe = [feature: string, permission: string, call: () => Promise<unknown>];

function probes({ arc, studio }: Google, config: Config, app: string): Probe[] {
  const { project, location } = partsOf(app);
  const signal = AbortSignal.timeout(120_000);
  const session = sessionName(app, NOTHING);
  const all: (Probe | false)[] = [
    ['Conversations', 'assistantSessions.get', () => arc.get(session)],
    ['Listing sessions', 'assistantSessions.list', () => arc.list(app).next()],
    [
      'Following operations',
      'operations.get',
      () => studio.operation(`projects/${project}/locations/${location}/operations/${NOTHING}`),
    ],
    ['Evaluation progress', 'evaluationRuns.get', () => studio.evaluationRun(`${app}/evaluationRuns/${NOTHING}`)],
    ['Comparing evaluation runs', 'evaluationRuns.list', () => studio.evaluationRuns(app).next()],
    ['Naming evaluations', 'evaluations.get', () => studio.describe(`${app}/evaluations/${NOTHING}`)],
    ['Receipts', 'changelogs.list', () => studio.changelogs(app)],
    config.ARC_RESTORE_POINTS && [
      'Undo',
      'appVersions.restore',
      () => studio.restore(app, NOTHING, signal, () => Promise.resolve()),
    ],
    config.ARC_TRANSPORT === 'poll' && [
      'ARC_TRANSPORT=poll',
      'apps.update',
      () => arc.run(session, 'POLL', { signal }),
    ],
  ];
  return all.filter((probe) => probe !== false);
}

async function checkBucket({ storage }: Google, config: Config, app: string): Promise<Finding> {
  for (const bucket of storage.bucketsFor(app)) {
    try {
      const held = await storage.held(app, bucket, Object.keys(STORAGE));
      const roles = Object.entries(STORAGE).flatMap(([permission, role]) => (held.includes(permission) ? [] : [role]));
      if (roles.length === 0) return ok(`Attachments and artifacts: gs://${bucket}`);
      return fail(
        `Attachments and artifacts: no access to gs://${bucket}`,
        `Grant the bot's account ${roles.join(' and ')} on the bucket.`,
      );
    } catch (error) {
      if (!hasStatus(error, 'NOT_FOUND'))
        return fail(
          `gs://${bucket} cannot be checked (${faultOf(error).status})`,
          'Check the network and ARC_STORAGE_URL.',
        );
    }
  }
  if (config.ARC_BUCKET) return fail(`gs://${config.ARC_BUCKET} does not exist`, 'Create it, or correct ARC_BUCKET.');
  return note(
    'There is no bucket for attachments yet',
    'Attach one file to Arc in the console, which creates it, or set ARC_BUCKET.',
  );
}

async function* checkApp(google: Google, config: Config, app: string): AsyncGenerator<Finding> {
  try {
    const { displayName = app, locked } = await google.studio.describe(app);
    yield ok(`App ${displayName} (${app})`);
    if (locked) yield note(`${displayName} is locked, so Arc cannot change it`);
  } catch (error) {
    const fix = hasStatus(error, 'NOT_FOUND')
      ? "Copy the app's address from the console into ARC_APP or ARC_APPS."
      : explainFault(faultOf(error), app);
    return yield fail(`App ${app} cannot be read (${faultOf(error).status})`, fix);
  }
  for (const [feature, permission, call] of probes(google, config, app)) {
    const fault = await call().then(
      () => undefined,
      (error: unknown) => (hasStatus(error, 'NOT_FOUND', 'INVALID_ARGUMENT') ? undefined : faultOf(error)),
    );
    yield fault
      ? fail(`${feature}: ces.${permission} (${fault.status})`, explainFault(fault, app))
      : ok(`${feature}: ces.${permission}`);
  }
  if (config.ARC_RESTORE_POINTS)
    yield note(
      'Restore points: ces.appVersions.create is not tried, as that would save a version; roles/ces.appEditor holds it',
    );
  return yield await checkBucket(google, config, app);
}

export async function* checkGoogle(google: Google, config: Config): AsyncGenerator<Finding> {
  try {
    await google.credentials(partsOf(config.ARC_APP).project);
  } catch (error) {
    const fix =
      'Run `gcloud auth application-default login`, or point GOOGLE_APPLICATION_CREDENTIALS at a key, or attach a service account.';
    return yield fail(`No Google credentials: ${faultOf(error).detail}`, fix);
  }
  yield config.GOOGLE_ACCESS_TOKEN
    ? note(
        'GOOGLE_ACCESS_TOKEN expires within an hour',
        'For lasting use, unset it and use Application Default Credentials.',
      )
    : ok('Application Default Credentials give a token');
  for (const app of new Set([config.ARC_APP, ...config.ARC_APPS])) yield* checkApp(google, config, app);
  return undefined;
}
