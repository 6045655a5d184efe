import type { Button, KnownBlock } from '@slack/types';
import { ANYBODY } from '../../access/two-editors.js';
import { rivalWarning } from '../../conversation/ledger/rivals.js';
import { replyFoot } from '../../conversation/reply/view.js';
import { routeSentence } from '../../conversation/sharing/route.js';
import type { Card, Question } from '../../google/events.js';
import { asEndOfReply } from '../../slack/message.js';
import { liveSentence } from '../../studio/deployments/live.js';
import { mentioning } from '../../ui/answers.js';
import { appLink } from '../../ui/app-label.js';
import {
  actions,
  context,
  escape,
  link,
  localTime,
  markup,
  oneLine,
  plain,
  section,
  type Message,
} from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import { frozenSentence } from '../../ui/freeze.js';
import { pack } from '../../ui/pack.js';
import {
  guardsAction,
  isWaiting,
  needsRelease,
  offersRelease,
  ownerOf,
  type CardPanel,
  type CardStatus,
} from './spec.js';

type CardButtons = Buttons<
  'approve' | 'decline' | 'form' | 'choose' | 'skip' | 'defaults' | 'share' | 'withdraw' | 'release'
>;

const MARKS = {
  approved: '✅ Approved',
  declined: '🚫 Declined',
  answered: '💬 Answered',
  skipped: '⏭ Skipped',
  withdrawn: '↩️ Withdrawn',
};

/** "update_agent" reads "update an agent". The name is all that a bare card tells us. */
function intentOf(tool: string): string {
  const [, verb, object] = /^(create|update|delete|copy|import|publish|deploy|restore)_(\w+)$/.exec(tool) ?? [];
  if (!verb || !object) return 'run a tool that needs approval';
  const noun = object.replaceAll('_', ' ');
  if (noun.endsWith('s')) return `${verb} ${noun}`;
  return `${verb} ${noun === 'app' && verb === 'update' ? 'the' : /^[aeiou]/.test(noun) ? 'an' : 'a'} ${noun}`;
}

const ONLY_BY_RELEASE =
  'Press Release…, which shows an approver what callers would get. This card cannot be approved on a production app, since it does not say what Arc would deploy.';
const ALSO_BY_RELEASE = 'Arc does not say what it will deploy. Release… shows that first, and deploys exactly that.';

const MAY_HAVE_RUN = 'An earlier approval may have reached Arc: /arc changes shows whether the change was made.';

export function cardTitle(panel: CardPanel): string {
  if (guardsAction(panel)) return `Arc wants to ${intentOf(panel.card.tool ?? '')}`;
  return panel.questions.length > 1 ? `Arc has ${panel.questions.length} questions` : 'Arc has a question';
}

function actionBlocks({ card, thought, rival, audience, app, status }: CardPanel & { card: Card }): KnownBlock[] {
  const blocks = [context(plain(`Tool: ${card.tool ?? 'not named'}`, 200), markup(appLink(app)))];
  const targets = card.targets.map((each) => `• ${each.action.toLowerCase()} ${each.displayName || each.resource}`);
  if (targets.length > 0) blocks.push(section(plain(targets.join('\n'))));
  if (!card.context && thought)
    blocks.push(section(plain(`Arc's last thought: ${thought.replace(/^\s*\*\*(.+?)\*\*\s*/, '$1. ')}`, 700)));
  if (status.state !== 'open') return blocks;
  if (offersRelease({ card })) blocks.push(section(plain(app.production ? ONLY_BY_RELEASE : ALSO_BY_RELEASE)));
  else if (!card.context && targets.length === 0) {
    blocks.push(context(plain('Arc does not say exactly what it will change. A receipt shows that afterwards.')));
  }
  const live = liveSentence(audience, 'an edit reaches callers at once');
  if (live && !/deploy|evaluation/.test(card.tool ?? '')) blocks.push(section(plain(live)));
  return [...blocks, ...rivalWarning(rival)];
}

function questionBlock({ question, options }: Question, withOptions: boolean): KnownBlock {
  const lines = withOptions ? options.map(({ title, details }) => `• ${title}${details ? `: ${details}` : ''}`) : [];
  return section(plain([question, ...lines].join('\n')));
}

function buttonsOf(panel: CardPanel, button: CardButtons, isApproveFirst: boolean): Button[] {
  const { card, questions } = panel;
  const [first] = questions;
  if (!first) {
    return [
      ...(needsRelease(panel)
        ? []
        : [button('approve', card?.positiveLabel ?? 'Approve', isApproveFirst ? { style: 'primary' } : {})]),
      ...(offersRelease(panel) ? [button('release', 'Release…', needsRelease(panel) ? { style: 'primary' } : {})] : []),
      button('decline', card?.negativeLabel ?? 'Decline', { style: 'danger' }),
      button('form', 'Reply…'),
    ];
  }
  const skips = [button('skip', 'Skip'), button('defaults', "Use Arc's defaults")];
  if (questions.length > 1 || first.options.length === 0)
    return [button('form', 'Answer…', { style: 'primary' }), ...skips];
  const choices = first.options.map((option, index) => button('choose', option.title, { index }));
  return [...choices, button('form', 'Other…'), ...skips];
}

export function cardOutcome(panel: CardPanel, status: Exclude<CardStatus, { state: 'open' }>): string {
  const isSettled = status.state === 'sending' || (status.state === 'answered' && status.decision.verb === 'approved');
  return panel.mayHaveRun && !isSettled ? `${outcomeOf(panel, status)} ${MAY_HAVE_RUN}` : outcomeOf(panel, status);
}

function outcomeOf(panel: CardPanel, status: Exclude<CardStatus, { state: 'open' }>): string {
  const unapproved = guardsAction(panel) && !panel.mayHaveRun ? ', and nothing was approved' : '';
  switch (status.state) {
    case 'sending':
      return `⏳ Sending the answer of ${status.decision.by.name} to Arc…`;
    case 'answered': {
      const { verb, by, words } = status.decision;
      if (verb === 'typed') return `💬 Answered by ${by.name}, in a message.`;
      if (verb === 'replaced') return `🚀 Not approved. ${by.name} chose a release in its place.`;
      const said = `by ${by.name}${words ? `: ${oneLine(words, 600)}` : '.'}`;
      // Whatever the words say, "Yes, approved" included.
      if ((verb === 'answered' || verb === 'skipped') && guardsAction(panel))
        return `🚫 Not approved: a reply in words drops the action. ${verb === 'answered' ? 'Answered' : 'Skipped'} ${said}`;
      return `${MARKS[verb]} ${said}`;
    }
    case 'unconfirmed':
      return `The answer of ${status.decision.by.name} was sent, but the turn was stopped before Arc confirmed it.`;
    case 'expired':
      return '⌛ This card has expired, and Arc no longer waits on it. Ask again to get a new one.';
    case 'displaced':
      return `This is closed: a later message took its place, sent by ${status.by.name}${unapproved}.`;
    case 'forgotten':
      return `This is closed: the session was forgotten${unapproved}.`;
  }
}

export function decidersSentence({ deciders, app, asker, speaker, involved }: CardPanel): string {
  const others = app.production
    ? speaker.isEditor
      ? ` other than ${speaker.name}`
      : ' who has had no hand in it'
    : '';
  if (!deciders) return `An editor of the app${others} can approve.`;
  if (deciders === 'everybody') return `Any full member${others} can approve.`;
  if (deciders.length > 0)
    return `${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(deciders.map(({ name }) => name))} can approve.`;
  // Only that one editor is barred, so there is nobody to take it over either.
  if (app.production && speaker.isEditor && !involved.includes(ANYBODY))
    return 'Nobody can approve this: it takes a second editor, and the app has none. Whoever runs the bot can add one.';
  const unknown = involved.includes(ANYBODY) ? ', and the bot no longer knows who has' : '';
  return app.production
    ? `Nobody can approve this: on a production app it takes an editor who has had no hand in it${unknown}. An editor can take it over with Reply…, and another then approves the next card. Or ${asker.name} can withdraw it.`
    : 'Nobody can approve this, because the app has no editor.';
}

function bounceSentence(name: string, isUnsent?: boolean): string {
  const what = isUnsent
    ? `The answer of ${name} was not sent: the thread says why`
    : `Arc did not confirm the answer of ${name}`;
  return `${what}. You can answer again.`;
}

/** All that a card knows, for the thread and for the copy alike. `own` is what only one of them shows. */
function cardBlocks(
  panel: CardPanel,
  button: CardButtons,
  own: { lines: KnownBlock[]; buttons: Button[] },
): KnownBlock[] {
  const { card, questions, status } = panel;
  const expiresAt = Date.parse(card?.expireTime ?? '');
  const facts = [
    section(markup(`*${escape(cardTitle(panel))}*`)),
    ...(card?.context ? [section(plain(card.context))] : []),
    ...(guardsAction(panel) ? actionBlocks(panel) : []),
    ...questions.map((question) => questionBlock(question, status.state === 'open' && questions.length === 1)),
  ];
  if (status.state !== 'open') return [...facts, section(plain(cardOutcome(panel, status)))];
  const isApprovable = guardsAction(panel) && !needsRelease(panel);
  const followsOther = isApprovable && panel.app.production && panel.speaker.id !== panel.asker.id;
  const isStuck = isApprovable && Array.isArray(panel.deciders) && panel.deciders.length === 0;
  const foot = [
    ...(followsOther ? [plain(`It follows from the words of ${panel.speaker.name}.`)] : []),
    ...(isStuck ? [plain(decidersSentence(panel))] : []),
    ...(expiresAt ? [markup(`Expires ${localTime(expiresAt)}`)] : []),
  ];
  return [
    ...facts,
    ...(panel.freeze && guardsAction(panel) ? [section(plain(frozenSentence(panel.freeze)))] : []),
    ...(panel.isDisowned ? [section(plain('⚠️ The message that asked for this has been deleted.'))] : []),
    ...(panel.isEdited && panel.route && !panel.isDisowned
      ? [section(plain('⚠️ The message that asked for this has been edited since Arc read it.'))]
      : []),
    ...(status.bounced ? [context(plain(bounceSentence(status.bounced.name, status.isUnsent)))] : []),
    ...(foot.length > 0 ? [context(...foot)] : []),
    ...own.lines,
    ...actions(...own.buttons),
  ];
}

function mayApproveOwn({ app, deciders, asker }: CardPanel): boolean {
  return Array.isArray(deciders) ? deciders.some(({ id }) => id === asker.id) : !app.production;
}

/** They stay for as long as the card could open again, so that no edit brings a mention back. */
function mentionsOn(panel: CardPanel): string[] | undefined {
  return guardsAction(panel) && !needsRelease(panel) && isWaiting(panel) ? panel.mentions : undefined;
}

export function renderCard(panel: CardPanel, button: CardButtons): Message[] {
  const sentence = routeSentence(
    panel,
    `this card${panel.words ? ', the words of the request' : ''} and later the receipt`,
  );
  const isOffered = panel.route?.state === 'offered';
  // The asker is the one who is looking, so the step that is theirs to take comes first.
  const mustAsk = isOffered && !mayApproveOwn(panel);
  const buttons = [
    ...(mustAsk ? [button('share', 'Ask for approval', { style: 'primary' })] : []),
    ...buttonsOf(panel, button, !mustAsk),
    ...(isOffered && !mustAsk ? [button('share', 'Ask for approval')] : []),
    ...(guardsAction(panel) ? [button('withdraw', 'Withdraw')] : []),
  ];
  const quoted = isOffered && panel.words ? [context(plain(`The words: “${panel.words}”`))] : [];
  // Arc's answer, right below, says what it did.
  const isApproved = panel.status.state === 'answered' && panel.status.decision.verb === 'approved';
  const blocks = cardBlocks(isApproved ? { ...panel, thought: undefined } : panel, button, {
    lines: sentence ? [context(markup(sentence)), ...quoted] : [],
    buttons,
  });
  // A card that guards an action names its app already.
  const app = !guardsAction(panel) && (panel.namesApp || panel.app.production) ? panel.app : undefined;
  // With editors to mention and no route to them, its thread is in the approvals channel.
  const mentions = panel.route ? undefined : mentionsOn(panel);
  const messages = mentioning(mentions, pack(cardTitle(panel), [], [...blocks, ...replyFoot(panel.worked, app)]));
  return panel.namesApp === undefined ? messages : asEndOfReply(messages);
}

export function renderCopy(panel: CardPanel, button: CardButtons): Message[] {
  const { asker, words, reply, status } = panel;
  const owner = ownerOf(panel);
  const isTakenOver = owner.id !== asker.id;
  const thread = isTakenOver ? 'this thread' : 'their thread';
  const where = panel.link ? `in ${link(panel.link, thread)}` : 'from a private conversation';
  const [last, first] = isTakenOver || (reply && panel.speaker.id === owner.id) ? [reply, words] : [words];
  const head: KnownBlock[] = [
    section(markup(`*${escape(owner.name)}* asks for approval ${where}:`)),
    ...(last ? [section(plain(`“${last}”`))] : []),
    ...(first ? [section(plain(`Before that, ${asker.name} asked: “${first}”`))] : []),
  ];
  if (words && panel.isEdited && status.state !== 'open') head.push(context(plain('Edited since Arc read it.')));
  // A reply that was typed in a private place stays there.
  const shown =
    'decision' in status && !panel.link ? { ...status, decision: { ...status.decision, words: undefined } } : status;
  const blocks = cardBlocks({ ...panel, status: shown }, button, {
    lines: [],
    buttons: buttonsOf(panel, button, true),
  });
  const summary = `${owner.name} asks for approval: ${cardTitle(panel)}`;
  return mentioning(mentionsOn(panel), pack(summary, [], [...head, ...blocks]));
}
