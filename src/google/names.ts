// Every name that goes into a URL is matched here first, so none can hold a slash, a query or "..".
const ID = '[A-Za-z0-9][\\w.-]*';
const SCOPE = `projects/([A-Za-z0-9][\\w.:-]*)/locations/(${ID})`;
const APP = new RegExp(`(?:^|/)${SCOPE}/apps/(${ID})(?=$|[/?#])`, 'i');
const SESSION_ID = new RegExp(`(?:^|/assistantSessions/)(${ID})/?(?:[?#].*)?$`, 'i');
const IN_APP = new RegExp(`^${SCOPE}/apps/(${ID})(?:/((?:${ID}/)*(?:${ID}|-)))?$`);
const WORK = new RegExp(`^(?:${SCOPE}/)?(operations/${ID}|apps/${ID}/(?:evaluationRuns|evaluations)/${ID})$`);

/** The app in a resource name or a console URL. */
export function parseApp(text: string): string | undefined {
  const [, project, location, id] = APP.exec(text.trim().replace(/%3A/gi, ':')) ?? [];
  return project && location && `projects/${project.toLowerCase()}/locations/${location.toLowerCase()}/apps/${id}`;
}

/** The session id in an id, a resource name or a console URL. */
export function parseSessionId(text: string): string | undefined {
  return SESSION_ID.exec(text.trim())?.[1];
}

export function partsOf(app: string): { project: string; location: string } {
  const [, project = '', , location = ''] = app.split('/');
  return { project, location };
}

export function lastSegment(name: string): string {
  return name.slice(name.lastIndexOf('/') + 1);
}

export function sessionName(app: string, id: string): string {
  return `${app}/assistantSessions/${id}`;
}

export function isProjectNumber(project: string): boolean {
  return /^\d+$/.test(project);
}

/**
 * An operation, run or evaluation as a name that is safe to fetch, or undefined if it lies outside the app's project
 * and location. Google may spell our project by number where we use its id; the result always uses our spelling.
 */
export function ownName(app: string, name: string): string | undefined {
  const own = partsOf(app);
  const [, project = own.project, location = own.location, rest] = WORK.exec(name) ?? [];
  if (!rest || !maybeSameProject(project, own.project) || location !== own.location) return undefined;
  return `projects/${own.project}/locations/${own.location}/${rest}`;
}

/**
 * A resource's path within its app, such as `agents/front-desk`, or '' for the app itself. It is the same whether the
 * project is spelt by id or by number. Undefined for a name outside the app.
 */
export function pathInApp(app: string, name: string): string | undefined {
  const own = partsOf(app);
  const [, project = '', location, id, path = ''] = IN_APP.exec(name) ?? [];
  return maybeSameProject(project, own.project) && location === own.location && id === lastSegment(app)
    ? path
    : undefined;
}

/** Nothing tells us our project's other spelling, so any number may be our id, and any id our number. */
function maybeSameProject(a: string, b: string): boolean {
  return a === b || isProjectNumber(a) !== isProjectNumber(b);
}
