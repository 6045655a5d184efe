const ON_PROJECT = [
  'ces.agents.list',
  'ces.apps.get',
  'ces.apps.update',
  'ces.apps.runEvaluation',
  'ces.appVersions.get',
  'ces.appVersions.list',
  'ces.appVersions.create',
  'ces.appVersions.restore',
  'ces.appVersions.delete',
  'ces.assistantSessions.get',
  'ces.assistantSessions.list',
  'ces.assistantSessions.create',
  'ces.changelogs.list',
  'ces.conversations.get',
  'ces.conversations.list',
  'ces.deployments.get',
  'ces.deployments.list',
  'ces.deployments.update',
  'ces.evaluationResults.get',
  'ces.evaluationResults.list',
  'ces.evaluationRuns.get',
  'ces.evaluationRuns.list',
  'ces.evaluations.get',
  'ces.evaluations.list',
  'ces.examples.list',
  'ces.guardrails.list',
  'ces.operations.get',
  'ces.sessions.runSession',
  'ces.tools.list',
  'ces.toolsets.list',
  // The bot does not call Insights, but Google asks for these in every custom role for CX Agent Studio.
  'contactcenterinsights.conversations.get',
  'contactcenterinsights.conversations.list',
] as const;

const ON_BUCKET = ['storage.objects.create', 'storage.objects.get'] as const;

export type Permission = (typeof ON_PROJECT | typeof ON_BUCKET)[number];

/** The roles that the block in docs/setup.md makes. test/setup holds them to that block, and to the bot's calls. */
export const CUSTOM_ROLES: Record<string, readonly string[]> = { arcSlack: ON_PROJECT, arcSlackFiles: ON_BUCKET };

/**
 * For people, and for what Arc's own tools may be denied. The first match counts. `roles/ces.appEditor` and
 * `roles/ces.admin` are never advised, because they can delete the app.
 */
const PREDEFINED: [RegExp, string][] = [
  [/^serviceusage\./, 'roles/serviceusage.serviceUsageConsumer'],
  [/^ces\.\w+\.(get|list)$/, 'roles/ces.viewer'],
  [/^ces\.evaluation/, 'roles/ces.evalsEditor'],
  [/^ces\.(agents|examples)\./, 'roles/ces.agentEditor'],
  [/^ces\.(tools\.execute$|sessions\.)/, 'roles/ces.client'],
  [/^ces\.(tools|toolsets)\./, 'roles/ces.toolsEditor'],
  [/^ces\.guardrails\./, 'roles/ces.guardrailsEditor'],
  [/^ces\.deployments\./, 'roles/ces.deploymentEditor'],
];

function predefinedFor(permission: string): string | undefined {
  return PREDEFINED.find(([pattern]) => pattern.test(permission))?.[1];
}

export function roleFor(permission: string): string | undefined {
  const own = Object.keys(CUSTOM_ROLES).find((role) => CUSTOM_ROLES[role]?.includes(permission));
  return own ? `the role ${own} from docs/setup.md` : predefinedFor(permission);
}

/** What to grant for a permission, to end a sentence such as "Grant the account …". */
export function grantFor(permission: string, isPerson = false): string {
  // A person's role holds outside Slack too, so one who only needs to read is not given the right to release.
  const role = (isPerson && predefinedFor(permission)) || roleFor(permission);
  return role ? `${role}, which holds ${permission}` : `a custom role with ${permission}`;
}
