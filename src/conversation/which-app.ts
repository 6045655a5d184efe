import { z } from 'zod';
import { actorSchema } from '../access/policy.js';
import { Refused, type Action, type Visitor } from '../runtime/action.js';
import { defineSpec } from '../runtime/spec.js';
import { isDm } from '../slack/place.js';
import { say } from '../ui/answers.js';
import { appLabelSchema, appTitle, type AppLabel } from '../ui/app-label.js';
import { actions, context, plain, section, type Message } from '../ui/blocks.js';
import type { Buttons } from '../ui/buttons.js';
import { pack } from '../ui/pack.js';
import { channelApp } from './channel-app.js';
import type { Stoppable } from './hooks.js';
import { lossPanelId } from './recall.js';
import { ownBody, type MessageBody } from './request.js';
import type { ThreadLane } from './thread-lane.js';

// Where the bot has lost its record of which app is meant, a request waits for its author to say.

const MOST_HELD = 10;

/** One for each person, with all that they have asked meanwhile. */
const whichApp = z.object({
  type: z.literal('which-app'),
  id: z.string(),
  /** Whose record is lost. */
  of: z.enum(['thread', 'channel', 'dm']),
  asker: actorSchema,
  held: z.array(ownBody.options[0]),
  /** Those on which the person may ask here. */
  apps: z.array(appLabelSchema),
  /** The bot has posted since the first of them, perhaps its answer. */
  mayBeSent: z.boolean(),
  /** Arc never answered in the lost thread, so it may have been a test chat. */
  mayBeChat: z.boolean().optional(),
  outcome: z.union([appLabelSchema, z.literal('cancelled')]).optional(),
});
export type WhichApp = z.output<typeof whichApp>;

export const WHICH_APP = defineSpec({ name: 'which-app', uses: [], panel: whichApp });

export function openQuestions(thread: ThreadLane): WhichApp[] {
  return thread
    .part(WHICH_APP)
    .panels('which-app')
    .filter(({ outcome }) => !outcome);
}

/** Whose plain replies are for the bot. A new thread has one while it waits for its app, too. */
export function starterOf(thread: ThreadLane): string | undefined {
  const { link, lost } = thread.record;
  return (link ?? lost)?.starter ?? openQuestions(thread)[0]?.asker.id;
}

/** Stop takes back what waits for its app, like anything else that waits. */
export function heldWork(thread: ThreadLane): Stoppable[] {
  return openQuestions(thread).map((question) => ({
    panelId: question.id,
    owner: question.asker,
    stop: () => thread.part(WHICH_APP).update(question, { outcome: 'cancelled' }),
  }));
}

export function heldBodies(thread: ThreadLane): MessageBody[] {
  return openQuestions(thread).flatMap(({ held }) => held);
}

export function editHeld(thread: ThreadLane, ts: string, content: MessageBody['content']): void {
  for (const question of openQuestions(thread))
    question.held = question.held.map((body) => (body.ts === ts ? { ...body, content } : body));
}

/** A question forgets the messages that are gone, and ends with its last. */
export function dropHeld(thread: ThreadLane, isGone: (body: MessageBody) => boolean): void {
  for (const question of openQuestions(thread).filter(({ held }) => held.some(isGone))) {
    const held = question.held.filter((body) => !isGone(body));
    thread.part(WHICH_APP).update(question, held.length > 0 ? { held } : { held, outcome: 'cancelled' });
  }
}

/** An app of ARC_APPS has no rules of its own, so only its editors may choose it, as with `/arc use`. */
async function choices(thread: ThreadLane, { id, cause }: Visitor): Promise<AppLabel[]> {
  const { policy, settings } = thread.services;
  const [usable, edited, own] = await Promise.all([
    policy.appsFor(id, 'ask', cause),
    policy.appsFor(id, 'edit', cause),
    channelApp(thread),
  ]);
  const apps = usable.filter(
    (app) => app.shortName || edited.includes(app) || [own, settings.apps[0]].includes(app.name),
  );
  const { appNames } = thread.google(cause.principal);
  await Promise.all(apps.filter(({ shortName }) => !shortName).map(({ name }) => appNames.load(name)));
  return apps.map(({ name }) => thread.labelOf(name, cause.principal));
}

/** Keeps a request, and asks its author which app it is for. */
export function holding(thread: ThreadLane, body: MessageBody, visitor: Visitor): Action {
  const { show, update } = thread.part(WHICH_APP);
  let apps: AppLabel[] = [];
  async function check(): Promise<void> {
    apps = await choices(thread, visitor);
    if (apps.length === 0)
      throw new Refused(say('This was not sent: there is no app that you may ask about here. /arc apps lists yours.'));
  }
  function run(): void {
    const { lost } = thread.record;
    const open = openQuestions(thread).find(({ asker }) => asker.id === visitor.id);
    if (open && open.held.length >= MOST_HELD)
      throw new Refused(say('This was not kept. Press one of the buttons above first.'));
    if (open) return update(open, { held: [...open.held.filter(({ ts }) => !ts || ts !== body.ts), body], apps });
    return show({
      type: 'which-app',
      id: lossPanelId(thread),
      of: lost ? 'thread' : isDm(thread.place.channel) ? 'dm' : 'channel',
      asker: visitor.cause.by,
      held: [body],
      apps,
      mayBeSent: askedTs(body, visitor) < (lost?.postedTs ?? ''),
      mayBeChat: !!lost?.postedTs && !lost.isAnswered,
    });
  }
  return { may: 'use', anyApp: true, check, run };
}

/** When a request was made, in Slack's form. */
export function askedTs({ ts }: MessageBody, { cause }: Visitor): string {
  return ts ?? (cause.at / 1000).toFixed(6);
}

const LOST = {
  thread: 'The bot has lost its record of this thread, and buttons from before the loss no longer work.',
  channel: 'The bot has lost its record of which app this channel uses. An editor can settle that with /arc use <app>.',
  dm: 'The bot has lost its record of which app you use here. You can settle that with /arc use <app>.',
};
const CHAT_ENDED = 'Any test chat has ended, so this would go to Arc and not to your agent. /arc try starts another.';

export function renderWhichApp(
  { of, asker, held, apps, mayBeSent, mayBeChat, outcome }: WhichApp,
  button: Buttons<'app' | 'drop'>,
): Message[] {
  const [what, was] = held.length > 1 ? [`${held.length} messages`, 'were'] : ['message', 'was'];
  if (outcome) {
    const end =
      outcome === 'cancelled'
        ? `${asker.name}’s ${what} ${was} not sent.`
        : `${asker.name} chose ${appTitle(outcome)} for this thread.`;
    return pack(end, [], [context(plain(`${LOST[of]} ${end}`))]);
  }
  const question = apps.length > 1 ? `which app do you mean?` : `shall Arc get your ${what}?`;
  const state = mayBeSent
    ? 'Arc may have had it already, so look above before you send it again.'
    : `Your ${what} ${was} not sent yet.`;
  const text = `⚠️ ${asker.name}, ${question} ${state}`;
  return pack(
    text,
    [],
    [
      section(plain(text)),
      context(plain(mayBeChat ? `${LOST[of]} ${CHAT_ENDED}` : LOST[of])),
      ...actions(
        ...apps.map((app, index) => button('app', `Send to ${appTitle(app)}`, { index })),
        button('drop', 'Don’t send'),
      ),
    ],
  );
}
