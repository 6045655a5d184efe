import { z } from 'zod';
import type { Message } from '../slack/message.js';
import type { Panel } from '../slack/writers/view.js';
import { context, markup } from '../ui/blocks.js';
import type { Copies, LaneContext } from './context.js';
import { addressOf, type Mail } from './mail.js';

// A lane writes in one place only. To show a panel in a second one, it renders the panel and mails the messages to a
// small lane in that channel, which posts them as any lane does. The copy's buttons lead back to the original.

const MOST_KEPT = 200;

const shape = z.object({ text: z.string(), blocks: z.array(z.unknown()) });
const message = z.custom<Message>((value) => shape.safeParse(value).success);

/** A copy's lane takes only this. `key` is the original's, and `from` its lane. */
export const copyEntry = z.object({
  kind: z.literal('copy'),
  from: z.string(),
  key: z.string(),
  messages: z.array(message),
});

export const copyPanel = copyEntry.omit({ kind: true }).extend({ type: z.literal('copy'), id: z.string() });

/** By panel id, or by any other key whose copy later panels are to follow. */
export const copiesSchema = z.record(
  z.string(),
  z.object({
    channel: z.string(),
    /** A line of our own markup above it. */
    heading: z.string().optional(),
    /** Slack's code, if it would not take the copy. */
    refusal: z.string().optional(),
  }),
);

/** The original's side of it. */
export class LaneCopies implements Copies {
  constructor(
    private readonly lane: Pick<LaneContext, 'name' | 'post'>,
    private readonly stored: z.output<typeof copiesSchema>,
    private readonly mail: Mail,
    private readonly render: (panel: Panel) => Message[],
  ) {}

  start(key: string, channel: string, heading?: string): void {
    this.stored[key] = { channel, heading };
    for (const old of Object.keys(this.stored).slice(0, -MOST_KEPT)) delete this.stored[old];
  }

  follow(key: string, earlier: string): void {
    const copy = this.stored[earlier];
    if (copy && !copy.refusal) this.start(key, copy.channel, copy.heading);
  }

  post(key: string, messages: Message[]): void {
    const copy = this.stored[key];
    if (!copy || copy.refusal) return;
    const head = copy.heading ? [context(markup(copy.heading))] : [];
    const shown = messages.map((each, index) => (index === 0 ? { ...each, blocks: [...head, ...each.blocks] } : each));
    const from = addressOf(this.lane.name);
    const to = this.mail.lane({ kind: 'copy', channel: copy.channel, id: `${from.channel}-${from.id}` });
    this.lane.post(
      copyEntry,
      to,
      { kind: 'copy', from: this.lane.name, key, messages: shown },
      { about: `${key} ${copy.channel}` },
    );
  }

  end(key: string, lastWords: Message[]): void {
    this.post(key, lastWords);
    delete this.stored[key];
  }

  refusalOf(key: string): string | undefined {
    return this.stored[key]?.refusal;
  }

  channelOf(key: string): string | undefined {
    return this.stored[key]?.channel;
  }

  /** The original has changed. */
  refresh(panel: Panel): void {
    if (this.stored[panel.id]) this.post(panel.id, this.render(panel));
  }

  /** The copy may have moved on from the `channel` that refused it. */
  noteRefusal(key: string, code: string, channel?: string): void {
    const copy = this.stored[key];
    if (copy && (!channel || channel === copy.channel)) copy.refusal = code;
  }
}
