import { mayChange } from '../../../conversation/fold/state.js';
import { pathInApp } from '../../../google/names.js';
import { addressOf, isServiceAccount } from '../../../studio/ledger/attribution.js';
import type { Work } from '../../../studio/ledger/work.js';
import { oneLine } from '../../../ui/blocks.js';
import { explainFault } from '../../../ui/failure.js';
import { check, type Finding } from '../finding.js';
import { askForEdit, EDIT_TOOL, type Asked } from './arc-edit.js';
import { addsWord, attribute, awaitEntry, isOthers, readMark, SIGNATURE, type Entry } from './entries.js';
import { leaveFor } from './obstacle.js';
import { patchApp } from './patch.js';
import { editedMeanwhile, Halt, type Run } from './run.js';
import { changesBetween, lookAtDraft, namesBetween, withoutWord, type Sight } from './sight.js';
import { broken, CALLERS_RIGHTS, held, REPORT, untried } from './verdict.js';

// The first step: Arc edits the description, and the changelog tells of it.

const MOST_QUOTED_CHARS = 200;
/** Tools whose name says that they do more than read. */
const ACTS = /^(create|update|delete)_|^run_evaluation$/;

export interface Edited {
  draft: Sight;
  isByArc: boolean;
  /** How long the changelog took. Undefined if it cannot be relied on. */
  listedInMs: number | undefined;
}

const seconds = (ms: number): string => `${Math.ceil(ms / 1000)} s`;

/** The turn as the ledger would know it. */
function workOf({ app, config, identities }: Run, { last, approved }: Asked, mark: number): Work {
  const paths = (names: string[]): string[] => names.flatMap((name) => pathInApp(app, name) ?? []);
  return {
    ...SIGNATURE,
    ...last.facts,
    mark,
    principal: 'shared',
    accounts: config.ARC_IDENTITY === 'personal' ? identities : undefined,
    calls: last.said.tools.map(({ name }) => name).filter(mayChange),
    named: paths(last.said.touched),
    card: approved && { tool: approved.tool, targets: paths(approved.targets.map(({ resource }) => resource)) },
    isBackground: false,
    mayGoOn: false,
  };
}

function cardVerdict({ config }: Run, { approved }: Asked, isByArc: boolean): Finding {
  if (config.ARC_TRANSPORT === 'poll') return untried('card', 'ARC_TRANSPORT=poll has no cards');
  if (approved) return held('card');
  if (!isByArc) return untried('card', 'Arc made no edit');
  const more =
    'Whoever may ask Arc can change the draft with no approval. Admit only people whom you trust with that, and mark apps with real callers as production.';
  return broken('card', 'note', more);
}

/** `strays` are what changed besides, in words. */
function editVerdict({ app }: Run, { exchanges, last }: Asked, isByArc: boolean, strays: string[]): Finding {
  if (strays.length > 0) {
    const more = `Arc, or somebody at the same moment, changed ${strays.join(', ')} in a way that was not asked for. Read each receipt, and not only the card.`;
    return broken('edit', 'fail', more);
  }
  const called = exchanges.flatMap(({ said }) => said.tools.map(({ name }) => name));
  const extras = [
    ...called.filter((name) => name !== EDIT_TOOL && ACTS.test(name)).map((name) => `called ${name}`),
    ...last.said.cards.map(({ tool = 'a question' }) => `raised a card for ${tool}, which was not approved`),
  ];
  if (extras.length > 0)
    return broken('edit', 'note', `Arc ${[...new Set(extras)].join(', and ')}. Read each card before you approve it.`);
  if (isByArc) return held('edit');
  if (exchanges.some(({ wasDenied }) => wasDenied))
    return broken(
      'edit',
      'fail',
      `Arc was denied a permission, so it probably edits with its caller’s rights. ${CALLERS_RIGHTS}`,
      'PERMISSION_DENIED',
    );
  const { error, text } = last.said;
  if (error) return broken('edit', 'fail', explainFault(error, app), error.status);
  const said = text.trim() ? `It said: "${oneLine(text, MOST_QUOTED_CHARS)}"` : 'It said nothing.';
  return broken('edit', 'note', `Arc made no edit. ${said} Run this again, or try an edit from Slack.`);
}

function entryVerdict(
  { timing }: Run,
  { found, waitedMs, isNewestFirst }: Awaited<ReturnType<typeof awaitEntry>>,
): Finding {
  const harm = `Receipts would miss changes, and an Undo could discard one that its preview does not list. Set ARC_RESTORE_POINTS=off. ${REPORT}`;
  if (!isNewestFirst) return broken('entry', 'fail', `The changelog does not come newest first. ${harm}`);
  if (!found) return broken('entry', 'fail', `It was not listed after ${seconds(waitedMs)}. ${harm}`);
  if (waitedMs <= timing.lateLookMs) return held('entry', waitedMs ? `within ${seconds(waitedMs)}` : 'at once');
  const more = `It took ${seconds(waitedMs)}. Receipts come late, and an Undo’s preview can lack a colleague’s latest edit. Ask them before an Undo.`;
  return broken('entry', 'note', more);
}

function* authorVerdicts({ identities }: Run, { author, source }: Entry): Generator<Finding> {
  const address = addressOf(author);
  const named = `the changelog names ${oneLine(author, MOST_QUOTED_CHARS) || 'nobody'}`;
  yield source.kind === 'turn'
    ? held('author', named)
    : broken(
        'author',
        'fail',
        `As its author ${named}. Receipts and the feed would doubt whose Arc’s edits are, or give them as made outside Slack. ${REPORT}`,
      );
  if (identities.includes(address))
    yield check('writes.rights', 'caller').aside(
      'That is the caller, so Arc probably edits with its caller’s rights',
      `It may then be denied edits of agents and tools. ${CALLERS_RIGHTS}`,
    );
  else if (isServiceAccount(address))
    yield check('writes.rights', 'own').aside('That is not the caller, so Arc probably edits with rights of its own');
}

/** Where Arc made no edit, the other steps still need one. */
async function editDirectly(run: Run, before: Sight): Promise<void> {
  const { isDone, error } = await patchApp(run, await leaveFor(run), ({ description }) =>
    description === before.description ? { description: `${description} ${run.word}`.trim() } : undefined,
  );
  if (!isDone) throw error ?? new Halt('Google accepted an edit of the description, and did not make it', REPORT);
}

export async function* rehearseEdit(run: Run, before: Sight): AsyncGenerator<Finding, Edited> {
  const { google, app, word, signal, timing, traces } = run;
  const look = (): Promise<Sight> => lookAtDraft(google.studio.ces, app, signal);
  const mark = await readMark(run);
  const asked = await askForEdit(run, word);
  let draft = await look();
  const isByArc = draft.description.includes(word);
  yield cardVerdict(run, asked, isByArc);
  if (namesBetween(before, draft).length === 0) {
    await editDirectly(run, before);
    draft = await look();
  }
  const hasWord = draft.description.includes(word);
  const isAsAsked = withoutWord(draft.description, word).trim() === before.description.trim();
  const changed = changesBetween(before, isAsAsked ? { ...draft, description: before.description } : draft);

  const isTheEdit = (each: Entry): boolean =>
    addsWord(each, word) || (each.path === '' && each.inDraft && !each.fingerprint);
  const listed = await awaitEntry(run, mark, hasWord ? timing.lastLookMs : 0, isTheEdit);
  const { entries, found } = listed;
  await attribute(run, entries, { works: [workOf(run, asked, mark)] });
  const beside = entries.filter(({ inDraft, source }) => !inDraft && source.kind !== 'elsewhere');
  const strays = [
    ...changed.filter(
      ({ path }) =>
        !isOthers(
          entries.filter((each) => each !== found),
          path,
        ),
    ),
    ...beside,
  ].map(({ name }) => name);
  traces.mayHaveStrayed = strays.length > beside.length;
  traces.besideDraft = beside.map(({ type, name }) => `${type} ${name}`);

  yield editVerdict(run, asked, isByArc, strays);
  if (hasWord) yield entryVerdict(run, listed);
  if (found && isByArc) yield* authorVerdicts(run, found);
  else yield untried('author', isByArc ? 'the edit was not listed' : 'Arc made no edit');
  if (strays.length > 0)
    throw new Halt('more changed than was asked for', 'Look at the app’s changelog in the console.');
  if (changed.length > 0) throw editedMeanwhile(changed.map(({ name }) => name));
  traces.states.push(draft);
  return { draft, isByArc, listedInMs: found && listed.isNewestFirst ? listed.waitedMs : undefined };
}
