import { withForm } from '../production/pressing.js';
import { ALL_EDITORS, CONSOLE_EDITOR, MEMBER } from '../production/team.js';
import { offers } from '../reading.js';
import { whileSignedIn } from '../sign-ins.js';
import { replace } from './asking.js';
import { editDraft, perhapsOvertaken } from './console.js';
import type { Hands } from './hands.js';
import type { Offer, Showing } from './offers.js';

const REASON = 'Why should it go live all the same?';
const FORM_MS = 3_000;
/** How long somebody who ought to be turned away leaves the request alone, so that a move would be theirs. */
const ALONE_MS = 1_000;

/** The shares that people press for: whoever cannot release it alone and presses first, and the other editors. */
export const SHARES = {
  everybody: { first: 100, others: 100 },
  start: { first: 10, others: 10 },
  'start first': { first: 10, others: 100 },
  'start second': { first: 100, others: 10 },
};
export type Shares = (typeof SHARES)[keyof typeof SHARES];

/** The request or its copy as it is now, or sometimes any earlier state of either. */
export function showingWith(hands: Hands, { latest, copy, showings }: Offer, label: string): Showing | undefined {
  const has = (showing?: Showing): boolean => !!showing && offers(showing.message, label);
  const current = [latest, copy].filter(has);
  const showing = hands.pick(hands.random.chance(0.15) ? showings.filter(has) : current);
  if (showing && !current.includes(showing)) hands.count('presses of a stale button');
  if (showing?.isCopy) hands.count('presses on a copy');
  return showing;
}

/** Presses Approve or Start, and gives a reason if a form asks for one. */
function approve(hands: Hands, request: Offer, user: string, wish: number, showing?: Showing): Promise<void> {
  const { stage } = hands;
  const { slack, releases } = stage;
  const form = () => JSON.stringify(slack.modal(user)?.blocks ?? []).includes(REASON);
  const act = async (): Promise<void> => {
    const percent = request.shareOf(user) ?? wish;
    const label = percent === 100 ? 'Approve' : `Start with ${percent}%`;
    const { message } = showing ?? showingWith(hands, request, label) ?? {};
    if (!message) return;
    await slack.closeModal(user);
    const heard = hands.listen(user);
    const isAnswered = () =>
      request.state !== 'open' || heard(/approv|froze|compared anew|Only an editor|already decided/);
    if (!(await hands.press(user, message, label, () => releases.noteConsent(user, message, percent)))) return;
    await hands.see(() => form() || isAnswered(), FORM_MS);
    if (!form()) return;
    hands.count('reasons given');
    await hands.deliver(user, 'a reason', async () =>
      form() ? slack.submit({ [REASON]: 'It cannot wait.' }, user) : undefined,
    );
    await hands.see(isAnswered, FORM_MS);
  };
  return whileSignedIn(stage, user, () => withForm(stage, user, act));
}

/** The asker, the member, or the editor whose console edits are in most releases. Their press alone must do nothing. */
async function approveWrongly(hands: Hands, request: Offer, { first, others }: Shares): Promise<void> {
  const asker = hands.stage.releases.askerOf(request) ?? MEMBER;
  const user = first === others ? hands.pick([asker, asker, CONSOLE_EDITOR, CONSOLE_EDITOR, MEMBER]) : CONSOLE_EDITOR;
  hands.count(`approvals by ${user === MEMBER ? 'the member' : user === asker ? 'the asker' : 'an author'}`);
  await approve(hands, request, user, first);
  await hands.see(() => request.state !== 'open', ALONE_MS);
}

/** Editors press until it leaves, one after another or two at once. */
async function approveInTurn(hands: Hands, request: Offer, { others }: Shares): Promise<void> {
  const { stage, random } = hands;
  const asker = stage.releases.askerOf(request);
  const editors = random.shuffled(ALL_EDITORS.filter((user) => user !== asker));
  if (random.chance(0.1)) stage.production.beforeWrite(['deployments.get']);
  while (editors.length > 0 && request.state === 'open' && hands.goesOn()) {
    const pressers = editors.splice(0, random.chance(0.3) ? 2 : 1);
    await Promise.all(pressers.map((user) => approve(hands, request, user, others)));
  }
  await hands.see(() => request.state !== 'busy');
}

async function pressAs(hands: Hands, request: Offer, user: string, label: string): Promise<void> {
  const showing = showingWith(hands, request, label);
  if (!showing) return;
  hands.count(`presses of ${label}`);
  if (label === 'Evaluate') hands.stage.releases.evaluators.add(user);
  if (await hands.press(user, showing.message, label))
    await hands.see(() => !offers(request.latest.message, label), FORM_MS);
}

export const DECISIONS = [...Array<'approve'>(9).fill('approve'), 'decline', 'withdraw', 'replace'] as const;

/** What the team does about a request that waits. An approval races with some of its endings. */
export async function decide(
  hands: Hands,
  request: Offer,
  decision: (typeof DECISIONS)[number],
  shares: Shares,
): Promise<void> {
  const { stage, random } = hands;
  const asker = stage.releases.askerOf(request) ?? MEMBER;
  if (random.chance(0.6)) editDraft(hands);
  if (random.chance(0.2)) await pressAs(hands, request, hands.pick(ALL_EDITORS), 'Evaluate');
  if (decision === 'approve') {
    if (shares.first !== shares.others || random.chance(0.5)) await approveWrongly(hands, request, shares);
    await perhapsOvertaken(hands, () => approveInTurn(hands, request, shares));
  } else {
    const end = {
      decline: () => pressAs(hands, request, hands.pick(ALL_EDITORS), 'Decline'),
      withdraw: () => pressAs(hands, request, asker, 'Withdraw'),
      replace: () => replace(hands, request),
    }[decision];
    await Promise.all([end(), random.chance(0.5) && approveInTurn(hands, request, shares)]);
  }
  // Somebody's screen still shows the request as it first was.
  if (request.state === 'open' || !random.chance(0.3)) return;
  hands.count('approvals of a request that had ended');
  await approve(
    hands,
    request,
    hands.pick(ALL_EDITORS),
    shares.others,
    request.showings.find(({ message }) => offers(message, 'Approve')),
  );
}
