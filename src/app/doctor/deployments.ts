import type { AppRules } from '../../access/rules.js';
import { deploymentTitle } from '../../google/deployments.js';
import { faultOf } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import { grantFor } from '../../google/roles.js';
import type { Deployment, Studio } from '../../google/studio.js';
import { exposedBy } from '../../studio/deployments/exposed.js';
import { explainFault } from '../../ui/failure.js';
import { check, type Finding } from './finding.js';

const { ok, fail } = check('app.deployments');

function unreadable(error: unknown, { name, shortName = name }: AppRules): Finding {
  const fault = faultOf(error);
  const isDenied = fault.status === 'PERMISSION_DENIED' && fault.reason !== 'SERVICE_DISABLED';
  const fix = isDenied
    ? `Grant the bot's account ${grantFor(fault.permission ?? 'ces.deployments.list')}.`
    : explainFault(fault, name);
  return fail(
    `The deployments of ${shortName} cannot be read (${fault.status})`,
    `The bot refuses requests on a production app until it knows whether callers get the draft. ${fix}`,
    fault.status,
  );
}

/** Whether real callers get a production app's draft, and whether `previews` names what exists. */
export async function* checkDeployments(studio: Studio, rules: AppRules): AsyncGenerator<Finding> {
  const { name, shortName = name, production, previews = [] } = rules;
  if (!production && previews.length === 0) return;
  let deployments: Deployment[];
  try {
    deployments = await studio.deployments(name);
  } catch (error) {
    if (production) yield unreadable(error, rules);
    return;
  }
  const exposed = exposedBy(deployments, rules);
  for (const deployment of exposed) {
    const id = lastSegment(deployment.name);
    yield fail(
      `${deploymentTitle(deployment)} (${id}) serves the draft of ${shortName}, so every edit is live with no second person`,
      `The bot refuses requests on ${shortName} meanwhile. Pin the deployment to a version with \`/arc release\`. Or, if no real caller reaches it, list ${id} under the app's previews in arc.yml.`,
    );
  }
  if (production && exposed.length === 0)
    yield ok(
      `No deployment of ${shortName} serves the draft${previews.length > 0 ? ', outside its previews' : ''}`,
      'no caller gets the draft',
    );
  const ids = deployments.map((deployment) => lastSegment(deployment.name));
  const known = ids.length > 0 ? `Its deployments are ${ids.join(', ')}.` : 'It has no deployments.';
  for (const id of previews.filter((each) => !ids.includes(each)))
    yield check('app.previews').note(
      `${shortName} lists ${id} under previews, but has no such deployment`,
      `Correct or remove it in arc.yml. ${known}`,
    );
}
