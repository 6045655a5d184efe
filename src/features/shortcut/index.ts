import { z } from 'zod';
import { UNKNOWN_APP } from '../../access/rules.js';
import { threadApp } from '../../conversation/channel-app.js';
import type { Desk } from '../../conversation/desk.js';
import { deskLane, threadEntry } from '../../conversation/entries.js';
import { defineFeature } from '../../conversation/feature.js';
import { showForm } from '../../conversation/form.js';
import { asApp } from '../../conversation/sender.js';
import { namedText } from '../../conversation/typed-text.js';
import { HOUR_MS } from '../../process/timing.js';
import { originSchema, type Answer } from '../../runtime/action.js';
import { RecordKind } from '../../runtime/records.js';
import { defineSpec } from '../../runtime/spec.js';
import { contentAbout, contentSchema } from '../../slack/events/content.js';
import { INVITE, say, withTyped } from '../../ui/answers.js';
import { context, escape, oneLine, plain, section } from '../../ui/blocks.js';
import { modal, wordsInput } from '../../ui/forms.js';

const FORM = 'arc_question';

const picked = originSchema.extend({
  kind: z.literal('shortcut'),
  triggerId: z.string(),
  root: z.string(),
  ts: z.string(),
  author: z.string().optional(),
  appName: z.string().optional(),
  content: contentSchema,
});
const asked = originSchema.extend({ kind: z.literal('question'), draft: z.string(), text: z.string() });

/** The picked message, while its form is open. */
const DRAFTS = new RecordKind('draft', picked);

const SHORTCUT = defineSpec({
  name: 'shortcut',
  uses: ['store', 'directory', 'policy'],
  deskEntry: z.discriminatedUnion('kind', [picked, asked]),
});

/** Keeps the message, and asks what the person wants to know. */
async function openForm(desk: Desk, entry: z.output<typeof picked>): Promise<Answer> {
  const { directory, store, policy } = desk.part(SHORTCUT).services;
  const { channel, content, author } = entry;
  if (!(await directory.channel(channel)).botIsIn) {
    directory.forgetChannel(channel);
    return INVITE;
  }
  if (author && !(await policy.quotable(author))) {
    return say(
      'That message is from a guest or somebody outside the organisation, whose words are not passed on to Arc. Describe it in your own words.',
    );
  }
  const reference = crypto.randomUUID();
  await DRAFTS.set(store.records, reference, entry, HOUR_MS);
  const excerpt = (await namedText(desk, content.text)) || content.files[0]?.name || 'This message';
  const form = modal({ name: FORM, channel, reference }, 'Ask Arc about this', [
    section(plain(`“${oneLine(excerpt, 300)}”`)),
    wordsInput(0, 'Your question', false),
    context(plain("Arc answers in this message's thread, where everyone in the conversation can read it.")),
  ]);
  return showForm(desk, entry.triggerId, form, {
    again: 'Choose the shortcut again.',
    without: 'Mention @Arc with your question in that message’s thread.',
  });
}

async function ask(desk: Desk, { user, channel, text, draft: id }: z.output<typeof asked>): Promise<Answer> {
  const draft = await desk.persist(() => DRAFTS.get(desk.part(SHORTCUT).services.store.records, id));
  if (draft?.user !== user || draft.channel !== channel)
    return say(`That form was open for over an hour, so nothing was sent. Choose the shortcut again.`);
  const author = draft.author ? `<@${draft.author}>` : draft.appName && escape(asApp(draft.appName));
  // A form holds the text as typed, while requests hold it in Slack's encoding.
  const content = contentAbout(draft.content, author, escape(text));
  return desk.handOver(draft.root, threadEntry, {
    kind: 'ask',
    user,
    channel,
    content,
    upTo: draft.ts,
    about: { author },
  });
}

/** The message shortcut "Ask Arc about this". */
export const shortcut = defineFeature(SHORTCUT, {
  async receive(event, mail) {
    if (event.kind !== 'shortcut' && !(event.kind === 'form' && event.name === FORM)) return;
    const entry =
      event.kind === 'form'
        ? ({ ...event, kind: 'question', draft: event.reference, text: event.answers[0]?.words ?? '' } as const)
        : event;
    await mail.send(SHORTCUT.deskEntry, deskLane(mail, event.channel, event.id), event.id, entry);
  },
  deskEntries: {
    // The message may be in a thread that has an app of its own. It is that thread which checks the question.
    shortcut: {
      from: 'person',
      opensForm: () => true,
      async route(desk, entry, visitor) {
        const app = (await threadApp(desk, entry.root)) ?? visitor.app.name;
        return { may: app === UNKNOWN_APP ? 'use' : 'ask', app, anyApp: true, run: () => openForm(desk, entry) };
      },
    },
    question: {
      from: 'person',
      during: async (_, { text }, handle) => withTyped(await handle(), [text]),
      route: (desk, entry) => ({ may: 'use', anyApp: true, run: () => ask(desk, entry) }),
    },
  },
});
