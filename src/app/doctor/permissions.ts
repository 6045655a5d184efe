import type { Google } from '../../google/connect.js';
import { DRAFT_LISTS } from '../../google/draft.js';
import { faultOf } from '../../google/error.js';
import { partsOf, sessionName } from '../../google/names.js';
import { grantFor, type Permission } from '../../google/roles.js';
import { OPERATOR } from '../../studio/gate/gate.js';
import { explainFault } from '../../ui/failure.js';
import type { Config } from '../config.js';
import { check, type Finding } from './finding.js';

/** A name that nothing has. Google checks the permission first, so NOT_FOUND shows that we hold it. */
const NOTHING = 'arc-slack-doctor-probe';

interface Probe {
  job: string;
  permission: Permission;
  /** A list must succeed. Any other call names `NOTHING`, so that it changes nothing. */
  call: () => Promise<unknown>;
  /** A team may choose to do without it. */
  isOptional?: boolean;
}

function probes({ arc, lock, studio, evaluations, conversations }: Google, config: Config, app: string): Probe[] {
  const { project, location } = partsOf(app);
  const signal = AbortSignal.timeout(300_000);
  const session = sessionName(app, NOTHING);
  const probe = (job: string, permission: Permission, call: Probe['call']): Probe => ({ job, permission, call });
  const { ces } = studio;
  const noApp = `${app}-${NOTHING}`;
  const save = (): Promise<unknown> =>
    ces.write('POST', `${noApp}/versions`, OPERATOR.housekeeping, { body: {}, signal });
  const read = (): Promise<unknown> => studio.version(app, NOTHING);
  const remove = (): Promise<void> => studio.deleteVersion(app, NOTHING, undefined, OPERATOR.housekeeping);
  const unlock = (): Promise<void> => lock.set(noApp, { locked: false }, OPERATOR.write, signal);
  const undo = [
    probe('Counting versions', 'ces.appVersions.list', () => studio.versions(app)),
    probe('Restore points', 'ces.appVersions.create', save),
    probe('Checking an Undo', 'ces.appVersions.get', read),
    probe('Undo', 'ces.appVersions.restore', () => studio.restore(app, NOTHING, OPERATOR.write, signal)),
    { ...probe('Undo of a draft that is saved as a version', 'ces.apps.update', unlock), isOptional: true },
    probe('Deleting old restore points', 'ces.appVersions.delete', remove),
  ];
  const operation = `projects/${project}/locations/${location}/operations/${NOTHING}`;
  const move = (): Promise<void> => studio.moveDeployment(app, NOTHING, { versionId: NOTHING }, OPERATOR.write, signal);
  const run = `${app}/evaluationRuns/${NOTHING}`;
  const loop = [
    probe('Finding bad calls', 'ces.conversations.list', () => conversations.pages(app, { from: Date.now() }).next()),
    probe('Starting from a call', 'ces.conversations.get', () => conversations.get(app, NOTHING)),
    probe('Why an evaluation failed', 'ces.evaluationResults.list', () => evaluations.listResults(app, run).next()),
    probe('Naming and matching evaluations', 'ces.evaluations.list', () => evaluations.names(app)),
  ];
  const release = [
    probe('Saving a release', 'ces.appVersions.create', save),
    probe('Comparing a release', 'ces.appVersions.get', read),
    probe('Deleting old releases', 'ces.appVersions.delete', remove),
    ...DRAFT_LISTS.map((collection) =>
      probe('Comparing the draft with what is live', `ces.${collection}.list`, () =>
        ces.get(`${app}/${collection}`, { query: { pageSize: 1 }, signal }),
      ),
    ),
    probe('Evaluating a release', 'ces.apps.runEvaluation', () =>
      ces.write('POST', `${noApp}:runEvaluation`, OPERATOR.write, {
        body: { evaluations: [`${noApp}/evaluations/${NOTHING}`] },
        signal,
      }),
    ),
    probe('Checking a release or a Roll back', 'ces.deployments.get', () => studio.deployment(app, NOTHING)),
    probe('Release and Roll back', 'ces.deployments.update', move),
  ];
  return [
    probe('Conversations', 'ces.assistantSessions.get', () => arc.get(session)),
    probe('Listing sessions', 'ces.assistantSessions.list', () => arc.list(app).next()),
    probe('Following operations', 'ces.operations.get', () => studio.operation(operation)),
    probe('Evaluation progress', 'ces.evaluationRuns.get', () => evaluations.runs.get(run)),
    probe('Comparing evaluation runs', 'ces.evaluationRuns.list', () => evaluations.runs.list(app, 1).next()),
    probe('Receipts', 'ces.changelogs.list', () =>
      studio.changelogPages(app, {}, { fields: ['sequenceNumber'], size: 1 }).next(),
    ),
    probe('Saying what is live', 'ces.deployments.list', () => studio.deployments(app)),
    ...(config.ARC_RESTORE_POINTS ? undo : []),
    ...[...loop, ...release].map((each) => ({ ...each, isOptional: true })),
    { ...probe('Locking for a freeze', 'ces.apps.update', unlock), isOptional: true },
    ...(config.ARC_TRANSPORT === 'poll'
      ? [probe('ARC_TRANSPORT=poll', 'ces.apps.update', () => arc.poll(session, signal))]
      : []),
  ];
}

async function tryProbe({ job, permission, call, isOptional }: Probe, app: string): Promise<Finding> {
  const { ok, aside, note, fail } = check('google.permission', permission);
  const fault = await call().then(() => undefined, faultOf);
  const isList = permission.endsWith('.list');
  if (!fault || (fault.status === 'NOT_FOUND' && !isList)) return ok(`${job}: ${permission}`, 'permissions');
  const text = `${job}: ${permission} (${fault.status})`;
  const said = `Google said: ${fault.detail ?? 'nothing more'}`;
  if (fault.status === 'INVALID_ARGUMENT')
    return isList
      ? fail(text, `Google rejects this list as the bot sends it. Please report that. ${said}`, fault.status)
      : aside(text, `Google rejected the made-up name, so the permission is not confirmed. ${said}`, fault.status);
  const isDenied = fault.status === 'PERMISSION_DENIED' && fault.reason !== 'SERVICE_DISABLED';
  const fix = isDenied
    ? `Grant the bot's account ${grantFor(fault.permission ?? permission)}.`
    : explainFault(fault, app);
  return (isOptional && isDenied ? note : fail)(text, fix, fault.status);
}

/** Tries the permission of each job, by calls that change nothing. */
export async function* checkPermissions(google: Google, config: Config, app: string): AsyncGenerator<Finding> {
  for (const probe of probes(google, config, app)) yield await tryProbe(probe, app);
  yield check('google.test-chats').aside(
    'Test chats: ces.sessions.runSession is not tried, as that would run the agent',
  );
  yield check('google.building').aside(
    "Building is not tried. Google does not say whether Arc edits with the bot's rights or its own",
    'If Arc is denied, see "If Arc edits with its caller\'s rights" in docs/setup.md.',
  );
}
