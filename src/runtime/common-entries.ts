import type { Incoming } from '../slack/events/intake.js';
import { isDm } from '../slack/place.js';
import { ALREADY_ENDED, STALE, withTyped } from '../ui/answers.js';
import { answering, type Origin } from './action.js';
import { PANEL_FORM, parseValue } from './button-value.js';
import { commonEntry, type CommonEntry, type EntryKinds } from './entries.js';
import type { Lane } from './lane.js';
import { lookUp } from './look-up.js';
import type { Mail } from './mail.js';
import type { PanelKind } from './panels.js';

/** Every button with this verb ends some work, so none waits its turn. */
const STOP_VERB = 'stop';

/** Sends a click, or the answers of a panel's form, to the lane that its value names. */
export async function receiveForPanel(event: Incoming, mail: Mail): Promise<void> {
  if (event.kind !== 'click' && !(event.kind === 'form' && event.name === PANEL_FORM)) return;
  const target = parseValue(mail, event.channel, event.kind === 'click' ? event.value : event.reference);
  if (target) await mail.send(commonEntry, target.lane, event.id, { ...event, panelId: target.panelId });
  else mail.ignore(`not one of our ${event.kind === 'click' ? 'buttons' : 'forms'}`, { channel: event.channel });
}

/** A private answer that came late is in its reader's DM. Its buttons act where it was asked for, by that place's rules. */
async function whereAskedFor<E extends Origin & { panelId: string }>(lane: Lane, entry: E): Promise<E> {
  const { user, channel, panelId } = entry;
  const reader = isDm(channel) ? await lane.panels.readerOf(panelId) : undefined;
  if (reader?.user !== user || reader.channel === channel) return entry;
  const { directory } = lane.services;
  const isIn = await lookUp(
    lane,
    async () =>
      (await directory.channel(reader.channel)).public ||
      (await directory.channelMembers(reader.channel)).includes(user),
  );
  return isIn ? { ...entry, channel: reader.channel } : entry;
}

/** A click only says which button of which panel. What that means comes from the stored panel and its kind. */
export const commonEntryKinds: EntryKinds<Lane, CommonEntry> = {
  click: {
    from: 'person',
    asItCounts: whereAskedFor,
    isUrgent: (_, { verb }) => verb === STOP_VERB,
    async opensForm({ panels }, entry) {
      const panel = await panels.pressed(entry.panelId, entry);
      return !!panel && !!panels.kindOf(panel).opensForm?.(panel, entry.verb);
    },
    async route(lane, entry, visitor) {
      const { verb, index, triggerId } = entry;
      const { channel } = visitor.audience;
      const panel = await lane.panels.pressed(entry.panelId, entry);
      if (!panel) return answering(verb === STOP_VERB ? ALREADY_ENDED : STALE);
      const { buttons } = lane.panels.kindOf(panel) as PanelKind<Lane>;
      const form = { name: PANEL_FORM, channel, reference: lane.panels.valueOf(panel, channel) } as const;
      const handler = Object.hasOwn(buttons, verb) ? buttons[verb] : undefined;
      const button = { panelId: panel.id, verb, index };
      return handler?.(lane, panel, { visitor, button, index, triggerId, form }) ?? answering(STALE);
    },
  },
  form: {
    from: 'person',
    asItCounts: whereAskedFor,
    during: async (_, { answers }, handle) =>
      withTyped(
        await handle(),
        answers.map(({ words }) => words),
      ),
    async route(lane, entry, visitor) {
      const panel = await lane.panels.pressed(entry.panelId, entry);
      const kind = panel && (lane.panels.kindOf(panel) as PanelKind<Lane>);
      return (panel && kind?.form?.(lane, panel, entry.answers, visitor)) ?? answering(STALE);
    },
  },
  used: { from: 'bot', apply: (lane, { button, by, resultId }) => lane.panels.use(button, { by, resultId }) },
  repair: {
    from: 'bot',
    apply(lane, { panelId }) {
      lane.doubtSlack();
      return lane.persist(() => lane.panels.display.repair(panelId));
    },
  },
  'copy-refused': {
    from: 'bot',
    apply: (lane, { key, code, channel }) => lane.panels.copies.noteRefusal(key, code, channel),
  },
  rewrite: { from: 'bot', apply: (lane) => lane.recover('published') },
  vanished: { from: 'bot', apply: (lane) => lane.recover('store') },
  wake: { from: 'bot', apply: (lane) => void (lane.record.wakes += 1) },
};
