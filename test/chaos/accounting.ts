import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { App, TurnRecord } from '../../src/sandbox/google/index.js';
import type { Violation } from './check.js';
import type { Random } from './random.js';
import { pagesUnder } from './reading.js';
import type { ScriptedArc } from './scripted-arc.js';
import type { Stage } from './stage.js';
import type { Conversation } from './visit.js';

/** An audit record, as the bot logs it. */
export interface Audited {
  kind: string;
  outcome: string;
  app?: string;
  session?: string;
  reference?: string;
  entries?: number[];
  candidates?: string[];
  mayLackApproval?: boolean;
}

type Happening = App['history'][number];

/** A colleague edits the shared app in the console, on the agent that the threads change and on another. */
export async function editInConsole(stage: Stage, random: Random, goesOn: () => boolean): Promise<void> {
  for (let count = 0; stage.plays('rival-changes') && goesOn(); count++) {
    const path = random.chance(0.5) ? 'agents/disputes' : 'agents/front-desk';
    stage.google.change(path, { instruction: `Console edit ${count}.` });
    stage.work.add('console edits');
    await sleep(random.between(500, 6_000));
  }
}

/** Google does not say whose name Arc's changes bear. The bot can know once a turn that changed the app has ended. */
function hasShownArcsName({ history }: App, atMs: number): boolean {
  return history.some(({ cause }) => cause.kind === 'turn' && (cause.turn.endedAtMs ?? Infinity) < atMs);
}

/** The entry differs only in the app's metadata, or in the mark that an Undo puts into its description. */
function isNobodysEdit({ name }: App, { entry }: Happening): boolean {
  const [before, after] = [entry.originalResource, entry.newResource].map((app) => ({
    ...app,
    metadata: undefined,
    description: JSON.stringify(app?.description ?? '').replaceAll(/ ?\[arc-slack [^\]]+\]/g, ''),
  }));
  return entry.resource === name && !!entry.newResource && isDeepStrictEqual(before, after);
}

/** What is wrong with the account given of one change, if anything. */
function faultOf(app: App, { entry, cause }: Happening, record: Audited, audit: Audited[]): string | undefined {
  if (cause.kind === 'console') {
    const mayDoubt = record.outcome === 'uncertain' && !hasShownArcsName(app, Date.parse(entry.createTime));
    return record.outcome === 'elsewhere' || mayDoubt ? undefined : 'was made in the console';
  }
  if (cause.kind === 'call' && entry.resource === app.name)
    return record.outcome === 'freeze' ? undefined : 'was made by a freeze';
  if (cause.kind === 'call')
    return /^(release|rollout|rollback)$/.test(record.outcome) ? undefined : 'was a move by the bot';
  if (cause.kind !== 'turn') return record.outcome === 'undo' ? undefined : 'was made by an Undo';
  const { session, request } = cause.turn;
  if (record.outcome === 'uncertain') {
    const isCandidate = audit.some((it) => it.session === session && record.candidates?.includes(it.reference ?? ''));
    return isCandidate ? undefined : 'was made by none of the candidates';
  }
  if (record.session !== session) return `was made in ${session}`;
  // With a second change that may be this turn's, nobody can tell which one its card covered.
  const hasRival = audit.some((it) => it.outcome === 'uncertain' && it.candidates?.includes(record.reference ?? ''));
  if (hasRival && record.mayLackApproval && record.outcome === 'unapproved changes') return undefined;
  const wanted = request.answer?.confirmed ? 'changed' : 'unapproved changes';
  return record.outcome === wanted ? undefined : `should be "${wanted}"`;
}

/** Compares the bot's audit records and receipts with the sandbox's own record of who changed what. */
export function* checkAccounts(
  stage: Stage,
  arc: ScriptedArc,
  conversations: Conversation[],
  audit: Audited[],
): Generator<Violation> {
  const keyOf = (turn: TurnRecord): string => arc.played.find(({ record }) => record === turn)?.key ?? '';
  // Each item of a receipt ends with its diff.
  const receipts = conversations.map(({ root }) => ({
    root,
    items: pagesUnder(/^### (Possibly c|C)hanged/, stage.slack.replies(root))
      .map(({ markdown }) => markdown)
      .join('\n')
      .split('\n```\n')
      // A move's diff shows what its callers get, whoever made those edits.
      .filter(
        (item) =>
          !item
            .match(/^(\*\*|~~).+/gm)
            ?.at(-1)
            ?.includes('Updated deployment'),
      ),
  }));
  for (const app of stage.google.apps.values()) {
    const records = audit.filter((record) => record.kind === 'changes' && record.app === app.name);
    // The bot starts an app's record at its first turn there.
    const firstTurn = stage.google.turns.find(({ session }) => session.startsWith(`${app.name}/`));
    for (const happening of app.history) {
      const { entry, cause, isChange } = happening;
      if (!isChange || Date.parse(entry.createTime) < (firstTurn?.startedAtMs ?? Infinity)) continue;
      const key = cause.kind === 'turn' ? keyOf(cause.turn) : undefined;
      const conversation = conversations.find(({ name }) => key?.startsWith(`${name}m`));
      const which = `entry ${entry.sequenceNumber} of ${app.displayName} (${key ?? cause.kind}, ${entry.createTime})`;
      const found = (kind: Violation['kind'], what: string) => ({ kind, detail: `${which} ${what}`, conversation });

      const named = records.filter(({ entries }) => entries?.includes(Number(entry.sequenceNumber)));
      if (isNobodysEdit(app, happening)) {
        if (named.length > 0) yield found('changes under the wrong name', 'is no edit, but has an account');
        continue;
      }
      // A process that dies just after logging a record logs the same one again.
      const accounts = new Set(named.map(({ outcome, reference }) => `${outcome} ${reference ?? ''}`));
      if (accounts.size !== 1) yield found('changes not accounted for once', `has ${[...accounts].join() || 'none'}`);
      for (const record of named) {
        const fault = faultOf(app, happening, record, audit);
        if (fault) yield found('changes under the wrong name', `is "${record.outcome}", but ${fault}`);
      }
      // The diff of a release does not name its turn. Its person waits for the receipt.
      if (!conversation || entry.resource.includes('/deployments/')) continue;
      const listing = receipts.flatMap(({ root, items }) =>
        items.filter((item) => new RegExp(`^\\+.*in ${key}\\.`, 'm').test(item)).map((item) => ({ root, item })),
      );
      const own = listing.filter(({ root }) => root === conversation.root).length;
      if (own !== 1) yield found('changes not accounted for once', `is in ${own} receipts of its thread`);
      if (listing.some(({ root, item }) => root !== conversation.root && !item.includes('cannot tell')))
        yield found('changes under the wrong name', "is in another thread's receipt, with no word of doubt");
    }
  }
}
