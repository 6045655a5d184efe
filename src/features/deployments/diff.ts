import { onlyApp } from '../../conversation/command-app.js';
import type { Call, Command } from '../../conversation/command.js';
import type { Desk } from '../../conversation/desk.js';
import { deskPanel } from '../../conversation/feature.js';
import { servedBy } from '../../google/deployments.js';
import { DRAFT } from '../../google/studio.js';
import { answering, type Answer, type Cause } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { reach, type App } from '../../studio/app.js';
import { compare } from '../../studio/compare/compare.js';
import { compareStates, readState } from '../../studio/compare/states.js';
import { diffFile, isWhole, summarise, summaryMarkdown } from '../../studio/compare/summary.js';
import { listOf, MRKDWN, versionTitle } from '../../studio/wording.js';
import { say, STALE } from '../../ui/answers.js';
import { appLink, appTitle } from '../../ui/app-label.js';
import { actions, markup, plural, section, type Message } from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import type { Pager } from '../../ui/markdown/pager.js';
import { pack } from '../../ui/pack.js';
import { accessToRead } from '../apps/index.js';
import { accessToCompare, compareApps, readPair, type Pair } from '../carry-over/index.js';
import { sendPrivateFile } from '../files/index.js';
import { deploymentsMeant } from './choice.js';
import { namesExactly, namesTarget, quotedTitle, readNamed, type Named } from './naming.js';
import { DEPLOYMENTS, type DraftDiff, type Live } from './spec.js';

const UNREADABLE = 'The draft could not be compared.';
const MOST_OTHERS = 10;

async function show(app: App, { by, channel }: Cause, live: Live, others: Live[]): Promise<Answer> {
  const { lane, name, principal } = app;
  const [before, draft] = await Promise.all([readState(app, live.version), readState(app, DRAFT)]);
  const panel: DraftDiff = {
    type: 'draft-diff',
    id: lane.newPanelId(),
    app: lane.labelOf(name, principal),
    live: { ...live, title: versionTitle(live.version, new Map([[live.version, before.label]])) },
    others: others.slice(0, MOST_OTHERS),
    changes: summarise(await compare(name, before.resources, draft.resources)),
  };
  return lane.part(DEPLOYMENTS).privately(panel, { user: by.id, channel });
}

type Parts = Named & { pair?: Pair };

/** Two different apps outrank a deployment. What would be a slip as two apps may be the very name of one. */
async function parse(lane: LaneContext, call: Call): Promise<Parts> {
  const pair = await readPair(lane, call);
  if (pair && pair.kind !== 'slip') return { pair, deployment: '' };
  const parts = await readNamed(lane, call);
  return pair && !(await namesExactly(lane, { ...call, parts })) ? { ...parts, pair } : parts;
}

export const diffCommand: Command<Parts> = {
  word: 'diff',
  usage: '[app] [other app]',
  about: 'what the draft has that callers do not, or that another app’s draft does not',
  task: { label: 'Compare with live', stage: 'check', takes: 'app' },
  may: 'use',
  needsAccount: true,
  ifRefused: UNREADABLE,
  parse,
  fits: (lane, call) => (call.parts.pair ? call.parts.pair.kind !== 'sentence' : namesTarget(lane, call, 1)),
  isMeant: (lane, call) =>
    call.parts.pair ? call.parts.pair.kind === 'apps' : !call.parts.note && namesExactly(lane, call),
  access(desk, call) {
    const { pair, app } = call.parts;
    if (!pair) return accessToRead(desk, app ?? onlyApp(desk, call), call.apps);
    return pair.kind === 'apps' ? accessToCompare(desk, pair, call.visitor) : { may: 'use', anyApp: true };
  },
  async run(desk, call) {
    const { pair } = call.parts;
    if (pair?.kind === 'apps') return compareApps(desk, pair, call.visitor);
    if (pair?.kind === 'slip') return pair.answer;
    const { visitor, app: name = visitor.app.name } = call;
    const app = reach(desk, name, visitor.cause.principal);
    const deployments = await deploymentsMeant(app, call.parts.deployment);
    const lives = new Map<string, Live>();
    for (const deployment of deployments)
      for (const { version } of servedBy(deployment).filter((each) => each.version !== DRAFT))
        lives.set(version, { version, names: [...(lives.get(version)?.names ?? []), quotedTitle(deployment)] });
    const [first, ...others] = lives.values();
    if (first) return show(app, visitor.cause, first, others);
    const verb = deployments.length > 1 ? 'serve' : 'serves';
    return say(`Nothing differs: ${listOf(deployments.map(quotedTitle))} ${verb} the draft itself.`);
  },
};

function render({ app, live, others, changes }: DraftDiff, button: Buttons<'file' | 'other'>, pager: Pager): Message[] {
  const served = MRKDWN.text(`${live.title}, which is live on ${listOf(live.names)}`);
  const head =
    changes.total > 0
      ? `*The draft* of ${appLink(app)} differs in ${plural(changes.total, 'resource')} from ${served}.`
      : `*The draft* of ${appLink(app)} is the same as ${served}.`;
  const buttons = [
    ...(isWhole(changes) ? [] : [button('file', 'Send me the file')]),
    ...others.map(({ names }, index) => button('other', `Compare with ${names[0]}`, { index })),
  ];
  const pages = changes.total > 0 ? pager.pages(summaryMarkdown(changes)).slice(0, 1) : [];
  return pack(`The draft of ${appTitle(app)}`, pages, actions(...buttons), [section(markup(head))]);
}

async function sendWhole(desk: Desk, { app, live }: DraftDiff, { by, principal }: Cause): Promise<Answer> {
  const text = diffFile(await compareStates(reach(desk, app.name, principal), live.version, DRAFT));
  if (!text) return say(`The draft is the same as ${live.title} now.`);
  const intro = `The draft of ${appTitle(app)} as it is now, against ${live.title}:`;
  return sendPrivateFile(desk, by.id, { name: `Draft of ${app.label}.diff`, text, intro });
}

export const draftDiffKind = deskPanel({
  render,
  buttons: {
    file: (desk, panel, { visitor }) => ({
      may: 'use',
      app: panel.app.name,
      ifRefused: UNREADABLE,
      run: () => sendWhole(desk, panel, visitor.cause),
    }),
    other(desk, { app, live, others }, { visitor: { cause }, index = -1 }) {
      const chosen = others[index];
      if (!chosen) return answering(STALE);
      const rest = [live, ...others.filter((each) => each !== chosen)];
      const run = (): Promise<Answer> => show(reach(desk, app.name, cause.principal), cause, chosen, rest);
      return { may: 'use', app: app.name, ifRefused: UNREADABLE, run };
    },
  },
});
