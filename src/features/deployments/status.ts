import type { KnownBlock } from '@slack/types';
import type { AppRules } from '../../access/rules.js';
import { servedBy, stateOf } from '../../google/deployments.js';
import { lastSegment } from '../../google/names.js';
import { DRAFT, type Deployment } from '../../google/studio.js';
import type { Visitor } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { optional, reach, type App } from '../../studio/app.js';
import { outlineOf, recentDraftDigest } from '../../studio/compare/states.js';
import { readBook } from '../../studio/deployments/book.js';
import { exposedBy } from '../../studio/deployments/exposed.js';
import { openAmong, type Claim } from '../../studio/deployments/requests.js';
import { readDeployments } from '../../studio/deployments/seen.js';
import { noteSighting, stintsOf, type Served } from '../../studio/deployments/served.js';
import { personFor } from '../../studio/ledger/credit.js';
import { labelsOf } from '../../studio/versions/labels.js';
import { MRKDWN, personIn, sharesTitle } from '../../studio/wording.js';
import { appLink } from '../../ui/app-label.js';
import { localTime, markup, plural, section } from '../../ui/blocks.js';
import { quotedTitle } from './naming.js';
import { DEPLOYMENTS } from './spec.js';

const MOST_APPS = 5;
const MOST_DEPLOYMENTS = 6;
/** How old an answer may be on a page that refreshes itself. Many such pages would otherwise use up Google's quota. */
const REUSE_MS = 5 * 60_000;

/** What Google says of an app's deployments. A version that `differs` lacks could not be compared in time. */
interface Sight {
  at: number;
  deployments: Deployment[];
  labels: Map<string, string>;
  differs: Map<string, boolean>;
}

/** By a principal's client, and then by app. */
const SIGHTS = new WeakMap<object, Map<string, Sight | undefined>>();

function soon<T>(app: App, reading: Promise<T>): Promise<T | undefined> {
  return optional(app, 'what is live', reading, app.timing.optionalReadMs / 2);
}

async function look(app: App): Promise<Sight | undefined> {
  const askedAt = app.google.clock.mark();
  const deployments = await soon(app, readDeployments(app));
  if (!deployments) return undefined;
  const shares = deployments.slice(0, MOST_DEPLOYMENTS).flatMap(servedBy);
  const ids = [...new Set(shares.map(({ version }) => version))].filter((id) => id !== DRAFT);
  const [labels, draft, ...outlines] = await Promise.all([
    labelsOf(app, ids),
    ids.length > 0 ? soon(app, recentDraftDigest(app)) : undefined,
    ...ids.map((id) => soon(app, outlineOf(app, id))),
  ]);
  const differs = new Map<string, boolean>();
  for (const [index, id] of ids.entries())
    if (draft && outlines[index]) differs.set(id, outlines[index].digest !== draft);
  return { at: askedAt(), deployments, labels, differs };
}

async function sightOf(app: App, mayReuse: boolean): Promise<Sight | undefined> {
  const sights = SIGHTS.get(app.studio) ?? new Map<string, Sight | undefined>();
  const known = sights.get(app.name);
  if (mayReuse && known && Math.abs(app.google.clock.now() - known.at) < REUSE_MS) return known;
  const sight = await look(app);
  SIGHTS.set(app.studio, sights.set(app.name, sight));
  return sight;
}

function draftNote(deployment: Deployment, { differs }: Sight, rules: AppRules): string | undefined {
  if (exposedBy([deployment], rules).length > 0) return '⚠️ requests are refused until `/arc release` pins it';
  const verdicts = servedBy(deployment).flatMap(({ version }) => (version === DRAFT ? [] : [differs.get(version)]));
  if (verdicts.length === 0) return undefined;
  if (verdicts.includes(true)) return 'the draft differs';
  return verdicts.includes(undefined) ? 'not known whether the draft differs' : 'the draft is the same';
}

function deploymentLine(deployment: Deployment, sight: Sight, served: Served, rules: AppRules): string {
  const since = stintsOf(served, lastSegment(deployment.name)).find(
    ({ version }) => version === stateOf(deployment),
  )?.since;
  const serves = MRKDWN.text(`${quotedTitle(deployment)} serves ${sharesTitle(servedBy(deployment), sight.labels)}`);
  const parts = [`• ${serves}${since ? ` since ${localTime(since)}` : ''}`, draftNote(deployment, sight, rules)];
  return parts.filter(Boolean).join(' · ');
}

async function claimLine(app: App, claim: Claim, user: string, deployments: Deployment[] = []): Promise<string> {
  const deployment = deployments.find(({ name }) => lastSegment(name) === claim.deployment);
  const asker = personIn(MRKDWN, await personFor(app, { user }, claim.asker, claim.where));
  const name = MRKDWN.text(deployment ? quotedTitle(deployment) : claim.deployment);
  return `⏳ A release to ${name} waits for approval. Asked by ${asker}, ${localTime(claim.askedAt)}.`;
}

async function appBlocks(app: App, rules: AppRules, user: string, isRefresh: boolean): Promise<KnownBlock[]> {
  const [sight, { served, claims }] = await Promise.all([sightOf(app, isRefresh), readBook(app)]);
  if (sight?.deployments.length === 0) return [];
  if (sight) noteSighting(served, sight);
  const rest = (sight?.deployments.length ?? 0) - MOST_DEPLOYMENTS;
  const lines = [
    `*Live* on ${appLink(app.lane.labelOf(app.name, app.principal))}`,
    ...(sight?.deployments.slice(0, MOST_DEPLOYMENTS).map((each) => deploymentLine(each, sight, served, rules)) ?? [
      'Its deployments could not be read.',
    ]),
    ...(rest > 0 ? [`and ${plural(rest, 'more deployment')}`] : []),
  ];
  const waiting = openAmong(claims).slice(0, MOST_DEPLOYMENTS);
  const waits = await Promise.all(waiting.map((claim) => claimLine(app, claim, user, sight?.deployments)));
  return [lines, waits].filter((each) => each.length > 0).map((each) => section(markup(each.join('\n'))));
}

/** What each deployment of these apps serves and what waits, as far as the person may use them. Production comes first. */
export async function liveBlocks(
  lane: LaneContext,
  apps: string[],
  { id, cause }: Visitor,
  { isRefresh = false } = {},
): Promise<KnownBlock[]> {
  const usable = await lane.part(DEPLOYMENTS).services.policy.appsFor(id, 'use');
  const shown = usable
    .filter(({ name }) => apps.includes(name))
    .toSorted((a, b) => Number(b.production) - Number(a.production))
    .slice(0, MOST_APPS);
  const parts = shown.map((rules) => appBlocks(reach(lane, rules.name, cause.principal), rules, id, isRefresh));
  return (await Promise.all(parts)).flat();
}
