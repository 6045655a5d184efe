import { z } from 'zod';
import { deploymentTitle } from '../../google/deployments.js';
import { lastSegment } from '../../google/names.js';
import type { Deployment } from '../../google/studio.js';
import { answering, Refused, type Action, type Visitor } from '../../runtime/action.js';
import { panelMaker, type PanelKind } from '../../runtime/panels.js';
import type { App } from '../../studio/app.js';
import { isPreview } from '../../studio/deployments/exposed.js';
import { findDeployment } from '../../studio/deployments/moving.js';
import { readDeployments } from '../../studio/deployments/seen.js';
import { listOf } from '../../studio/wording.js';
import { say, STALE } from '../../ui/answers.js';
import { appLabelSchema, appTitle } from '../../ui/app-label.js';
import { actions, context, oneLine, plain, section, type Message } from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import { LIMITS } from '../../ui/limits.js';
import { pack } from '../../ui/pack.js';
import { matchingDeployments, quotedTitle } from './naming.js';

/** Asks which deployment is meant, in private. Each feature adds a `type` of its own. */
export const choiceFields = z.object({
  id: z.string(),
  app: appLabelSchema,
  options: z.array(z.object({ id: z.string(), label: z.string() })),
  hasMore: z.boolean(),
});
type Choice = z.output<typeof choiceFields>;

/** One that is named by its id does not need the list. */
async function readAll(app: App, wanted: string): Promise<Deployment[]> {
  try {
    return await readDeployments(app);
  } catch (error) {
    const named = /^\w[\w.-]*$/.test(wanted) && (await findDeployment(app, wanted).catch(() => undefined));
    if (named) return [named];
    throw error;
  }
}

/** The deployments that `wanted` may mean, those of real callers first. Refuses if there is none. */
export async function deploymentsMeant(app: App, wanted: string): Promise<[Deployment, ...Deployment[]]> {
  const rules = app.policy.app(app.name);
  const rank = ({ name }: Deployment): number => Number(isPreview(rules, name));
  const all = (await readAll(app, wanted)).toSorted((a, b) => rank(a) - rank(b));
  const [first, ...rest] = wanted ? matchingDeployments(all, wanted) : all;
  if (first) return [first, ...rest];
  const title = appTitle(app.lane.labelOf(app.name, app.principal));
  if (all.length === 0)
    throw new Refused(say(`${title} has no deployment, so no caller hears it. Create one in the console.`));
  const typed = oneLine(wanted, 80);
  throw new Refused(
    say(
      `“${typed}” is no deployment of ${title}, which has ${listOf(all.map(quotedTitle), 'conjunction', 10)}. Name one, or leave the name out. /arc apps lists the apps, and /arc ask puts a question to Arc.`,
    ),
  );
}

export function choiceAmong({ lane, name, principal, policy }: App, deployments: Deployment[]): Choice {
  const rules = policy.app(name);
  const options = deployments.slice(0, LIMITS.buttons).map((each) => {
    const [id, title] = [lastSegment(each.name), oneLine(deploymentTitle(each), 40)];
    const hasTwin = deployments.some((other) => other !== each && oneLine(deploymentTitle(other), 40) === title);
    return { id, label: `${title}${hasTwin ? ` (${id})` : ''}${isPreview(rules, id) ? ' (no callers)' : ''}` };
  });
  return {
    id: lane.newPanelId(),
    app: lane.labelOf(name, principal),
    options,
    hasMore: deployments.length > options.length,
  };
}

function renderChoice({ app, options, hasMore }: Choice, button: Buttons<'choose'>, purpose: string): Message[] {
  const text = `Which deployment of ${appTitle(app)} ${purpose}?`;
  return pack(
    text,
    [],
    [
      section(plain(text)),
      ...actions(...options.map(({ label }, index) => button('choose', label, { index }))),
      ...(hasMore ? [context(plain('It has more. Name any of them in the command.'))] : []),
    ],
  );
}

/** `purpose` ends the question "Which deployment of prod …?". `choose` is given the chosen deployment's id. */
export function choiceKind<Lane, P extends Choice>(
  purpose: string,
  choose: (lane: Lane, choice: P, deployment: string, visitor: Visitor) => Action,
): PanelKind<Lane, P> {
  return panelMaker<Lane>()<P, 'choose'>({
    render: (choice, button) => renderChoice(choice, button, purpose),
    buttons: {
      choose(lane, choice, { visitor, index = -1 }) {
        const deployment = choice.options[index]?.id;
        return deployment ? choose(lane, choice, deployment, visitor) : answering(STALE);
      },
    },
  });
}
