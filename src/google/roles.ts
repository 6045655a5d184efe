/** The first match names the narrowest predefined role that holds a permission. */
const ROLES: [RegExp, string | undefined][] = [
  [/^serviceusage\./, 'roles/serviceusage.serviceUsageConsumer'],
  [/^storage\.objects\.create$/, 'roles/storage.objectCreator'],
  [/^storage\.objects\.get$/, 'roles/storage.objectViewer'],
  [/^ces\.assistantSessions\.delete$/, undefined],
  [/^ces\.\w+\.(get|list)$/, 'roles/ces.viewer'],
  [/^ces\.(apps\.runEvaluation$|evaluation)/, 'roles/ces.evalsEditor'],
  [/^ces\.(apps\.update$|appVersions\.)/, 'roles/ces.appEditor'],
  [/^ces\.agents\./, 'roles/ces.agentEditor'],
  [/^ces\.(tools|toolsets)\./, 'roles/ces.toolsEditor'],
  [/^ces\.guardrails\./, 'roles/ces.guardrailsEditor'],
  [/^ces\.deployments\./, 'roles/ces.deploymentEditor'],
  [/^ces\.sessions\./, 'roles/ces.client'],
  [/^ces\./, 'roles/ces.admin'],
];

export function roleFor(permission: string): string | undefined {
  return ROLES.find(([pattern]) => pattern.test(permission))?.[1];
}

/** What to grant for a permission, to end a sentence such as "Grant the account …". */
export function grantFor(permission: string): string {
  const role = roleFor(permission);
  return role ? `${role}, which holds ${permission}` : `a custom role with ${permission}`;
}
