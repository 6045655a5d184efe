import { ALL_EDITORS, TEAM, TEAM_CHANNEL } from '../production/team.js';
import { offers } from '../reading.js';
import { whileSignedIn } from '../sign-ins.js';
import { editDraft } from './console.js';
import type { Hands } from './hands.js';
import type { Offer } from './offers.js';

export const WAYS_TO_ASK = ['command', 'command', 'word', 'receipt', 'two at once'] as const;

/** The latest request for the deployment that has not ended. */
export function waitingRequest({ stage, name }: Hands): Offer | undefined {
  return stage.releases.offers.findLast(
    ({ kind, deployment, state }) => kind === 'release' && deployment === name && ['open', 'busy'].includes(state),
  );
}

function byCommand(hands: Hands, user: string): Promise<boolean> {
  const { wishes } = hands.stage.releases;
  const note = `CC-${wishes.length}`;
  wishes.push({ user, note });
  return hands.type(user, `/arc release prod ${hands.id}: ${note}`);
}

async function byWord(hands: Hands, user: string): Promise<boolean> {
  const { wishes } = hands.stage.releases;
  return hands.choose(user, await hands.mention(user, 'release', (root) => wishes.push({ user, root })));
}

/** One wish to a thread, so that the thread tells who asked. */
async function byReceipt(hands: Hands, user: string): Promise<boolean> {
  const { slack, releases } = hands.stage;
  const receipt = slack
    .history(TEAM_CHANNEL)
    .slice(-10)
    .filter(({ ts }) => !releases.wishes.some(({ root }) => root === ts))
    .flatMap((root) => slack.replies(root))
    .findLast((message) => offers(message, 'Release…') && message.markdown.startsWith('### '));
  if (!receipt?.threadTs) return byCommand(hands, user);
  releases.wishes.push({ user, root: receipt.threadTs });
  hands.count('presses of Release… on a receipt');
  return (await hands.press(user, receipt, 'Release…')) && hands.choose(user, receipt.threadTs);
}

async function twoAtOnce(hands: Hands, user: string): Promise<boolean> {
  const other = hands.pick(TEAM.filter((each) => each !== user));
  return (await Promise.all([byCommand(hands, user), byCommand(hands, other)])).includes(true);
}

/** Somebody of the team asks for a release, after an edit that makes sure that there is something to release. */
export async function ask(hands: Hands, way: (typeof WAYS_TO_ASK)[number], isBad: boolean): Promise<void> {
  const user = hands.pick(TEAM);
  const act = { command: byCommand, word: byWord, receipt: byReceipt, 'two at once': twoAtOnce }[way];
  await whileSignedIn(hands.stage, user, async () => {
    editDraft(hands, isBad);
    hands.count(`asked by ${way}`);
    const heard = hands.listen(user);
    if (await act(hands, user)) await hands.see(() => waitingRequest(hands) ?? heard(/frozen|froze|locked/));
  });
}

/** An editor asks although a request waits, and presses Replace it. */
export async function replace(hands: Hands, request: Offer): Promise<void> {
  const user = hands.pick(ALL_EDITORS);
  await whileSignedIn(hands.stage, user, async () => {
    editDraft(hands);
    const heard = hands.listen(user);
    if (!(await byCommand(hands, user))) return;
    const answer = await hands.see(() => heard(new RegExp(`“${hands.name}” already has|frozen|froze|locked`)));
    if (!answer || !offers(answer, 'Replace it')) return;
    hands.count('presses of Replace it');
    if (await hands.press(user, answer, 'Replace it')) await hands.see(() => waitingRequest(hands) !== request);
  });
}
