import { z } from 'zod';
import type { Message } from '../slack/message.js';
import { referenceOf, type Panel } from '../slack/writers/view.js';
import { context, markup } from '../ui/blocks.js';
import type { Chore, Copies } from './context.js';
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
    version: z.number(),
    /** The latest version, until it has been mailed. */
    unsent: z.array(message).optional(),
    /** Slack's code, if it would not take the copy. */
    refusal: z.string().optional(),
  }),
);

/** The original's side of it. */
export class LaneCopies implements Copies {
  constructor(
    private readonly lane: string,
    private readonly stored: z.output<typeof copiesSchema>,
    private readonly mail: Mail,
    private readonly render: (panel: Panel) => Message[],
  ) {}

  start(key: string, channel: string, heading?: string): void {
    this.stored[key] = { channel, heading, version: this.stored[key]?.version ?? 0 };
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
    copy.unsent = messages.map((each, index) => (index === 0 ? { ...each, blocks: [...head, ...each.blocks] } : each));
    copy.version++;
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

  noteRefusal(key: string, code: string): void {
    const copy = this.stored[key];
    if (copy) copy.refusal = code;
  }

  chores(): Chore[] {
    const [key, copy] = Object.entries(this.stored).find(([, each]) => each.unsent) ?? [];
    if (!key || !copy) return [];
    const run = async (): Promise<void> => {
      const { channel, version, unsent: messages = [] } = copy;
      const from = addressOf(this.lane);
      const to = this.mail.lane({ kind: 'copy', channel, id: `${from.channel}-${from.id}` });
      await this.mail.send(copyEntry, to, `${referenceOf(key)}:${version}`, {
        kind: 'copy',
        from: this.lane,
        key,
        messages,
      });
      if (copy.version === version) copy.unsent = undefined;
    };
    return [{ key: 'copies', run }];
  }
}
