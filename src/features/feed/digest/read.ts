import { deploymentTitle, servedBy } from '../../../google/deployments.js';
import { GoogleError, needsSignIn } from '../../../google/error.js';
import { HOUR_MS } from '../../../process/timing.js';
import type { App } from '../../../studio/app.js';
import { readFreeze } from '../../../studio/freeze.js';
import { isLock } from '../../../studio/ledger/change.js';
import { creditFor, type Credit, type Onlooker } from '../../../studio/ledger/credit.js';
import { changesSince } from '../../../studio/ledger/history.js';
import { readLedger } from '../../../studio/ledger/ledger.js';
import { discardedBy, undosAmong } from '../../../studio/ledger/own-writes.js';
import { lacksApproval, type Row } from '../../../studio/ledger/row.js';
import { labelsOf } from '../../../studio/versions/labels.js';
import { versionsOf } from '../../../studio/deployments/serving.js';
import { titleOf, versionTitle } from '../../../studio/wording.js';
import { oneLine } from '../../../ui/blocks.js';
import { failureOf } from '../../../ui/failure.js';
import { waitingOn } from '../../approvals/index.js';
import { fullRuns, passRateChart, scoreOf } from '../../evaluations/index.js';
import { linesOf } from '../lines.js';
import { byWeight } from '../news.js';
import { counted } from '../wording.js';
import { readCalls } from './calls.js';
import type { Digest, DigestChanges, DigestDeployments, DigestRuns, Maker, Unread } from './panel.js';

const WEEK_MS = 7 * 24 * HOUR_MS;
const MOST_SHOWN = 6;
const MOST_TITLES = 3;

function whoMade(credit: Credit): Pick<Maker, 'name' | 'via'> {
  switch (credit.kind) {
    case 'turn':
      return { name: credit.asker.name, via: 'slack' };
    case 'undo':
    case 'write':
      return { name: credit.by.name, via: 'slack' };
    case 'freeze':
      return { name: credit.name, via: 'slack' };
    case 'uncertain': {
      const names = [...credit.askers.map(({ name }) => name), ...(credit.author ? [credit.author] : [])];
      return { name: [...new Set(names)].toSorted().join(' or '), via: 'uncertain' };
    }
    case 'elsewhere':
      return { name: credit.name ?? credit.author, via: 'elsewhere' };
    case 'unrecorded':
      return { name: credit.author, via: 'unrecorded' };
  }
}

async function readChanges(app: App, onlooker: Onlooker, since: number): Promise<DigestChanges> {
  const ledger = await readLedger(app);
  const found = await changesSince(app, ledger, since);
  const rows = found.rows.filter((row) => !['undo', 'freeze'].includes(row.source.kind) && !isLock(row));
  const groups = new Map<string, { who: ReturnType<typeof whoMade>; rows: Row[] }>();
  for (const row of rows.toSorted(byWeight)) {
    const who = whoMade(await creditFor(app, ledger, onlooker, row));
    const key = `${who.via} ${who.name}`;
    if (!groups.get(key)?.rows.push(row)) groups.set(key, { who, rows: [row] });
  }
  const undone = new Set(rows.filter((row) => discardedBy(row, ledger.writes)));
  const titlesOf = (made: Row[], isUndone: boolean): Maker['titles'] =>
    counted(
      made.filter((row) => undone.has(row) === isUndone).map((row) => titleOf({ ...row, name: oneLine(row.name, 60) })),
    ).map((title) => ({ ...title, isUndone }));
  const makers = [...groups.values()].map(({ who, rows: made }) => ({
    ...who,
    total: made.length,
    titles: [...titlesOf(made, false), ...titlesOf(made, true)].slice(0, MOST_TITLES),
  }));
  const unapproved = rows.filter(lacksApproval);
  const latest = unapproved.slice(-MOST_SHOWN).toReversed();
  const lines = await linesOf(app, ledger, latest, onlooker);
  return {
    total: rows.length,
    undone: undone.size,
    isCut: found.isCut,
    makers: makers.toSorted((a, b) => b.total - a.total).slice(0, MOST_SHOWN),
    makerCount: makers.length,
    undos: undosAmong(ledger.writes).flatMap(({ by, sentAt, tookEffect }) =>
      tookEffect && sentAt >= since ? [by.name] : [],
    ),
    unapproved: lines.map((line) => ({
      ...line,
      isUndone: latest.some((row) => row.sequence === line.sequence && undone.has(row)),
    })),
    unapprovedCount: unapproved.length,
  };
}

async function readDeployments(app: App): Promise<DigestDeployments> {
  const all = await app.changes.deployments(app.name);
  const labels = await labelsOf(app, all.slice(0, 2 * MOST_SHOWN).flatMap(versionsOf));
  const shown = all.slice(0, 2 * MOST_SHOWN).map((deployment) => {
    const serves = servedBy(deployment);
    return {
      name: oneLine(deploymentTitle(deployment), 60),
      serves: serves.map((share) => ({ ...share, version: oneLine(versionTitle(share.version, labels), 60) })),
    };
  });
  return { shown, total: all.length };
}

async function readRuns({ name, lane, principal, urgency }: App, since: number): Promise<DigestRuns> {
  const runs = await lane.google(principal, urgency).evaluations.runs.recent(name, lane.signal);
  const [latest] = fullRuns(runs);
  return {
    latest: latest && { ...scoreOf(latest), at: Date.parse(latest.createTime) || 0 },
    chart: latest && Date.parse(latest.createTime) >= since ? passRateChart(runs) : undefined,
  };
}

async function readWaiting({ lane, store, chat, name }: App): Promise<Digest['waiting']> {
  const cards = (await lane.persist(() => waitingOn(store, name))).toSorted((a, b) => a.at - b.at);
  const shown = cards.slice(0, MOST_SHOWN).map(({ asker, at, isPublic, title, channel, root }) => ({
    asker,
    at,
    ...(isPublic && { title, url: chat.permalink(channel, root) }),
  }));
  return { shown, total: cards.length };
}

/** The last seven days of an app. `mayImprove`: a part is missing for a reason that may pass. */
export async function readDigest(app: App, onlooker: Onlooker): Promise<{ digest: Digest; mayImprove: boolean }> {
  const { lane, name, principal } = app;
  const since = Date.now() - WEEK_MS;
  let mayImprove = false;
  const unread = (error: unknown): Unread => {
    if (needsSignIn(error) || !(error instanceof GoogleError)) throw error;
    lane.log.warn({ err: error, app: name }, 'a part of a digest could not be read');
    mayImprove ||= error.passing;
    return { unread: failureOf(error) };
  };
  const [changes, deployments, runs, calls, waiting, freeze] = await Promise.all([
    readChanges(app, onlooker, since).catch(unread),
    readDeployments(app).catch(unread),
    readRuns(app, since).catch(unread),
    readCalls(app).catch(unread),
    readWaiting(app),
    readFreeze(lane, name),
    lane.google(principal).appNames.load(name),
  ]);
  const about = { id: lane.newPanelId(), app: lane.labelOf(name, principal), since, frozenBy: freeze?.by.name };
  return { digest: { type: 'digest', ...about, changes, deployments, runs, calls, waiting }, mayImprove };
}
