import type { KnownBlock, ModalView } from '@slack/types';
import type { SlackApi } from './api.js';
import { refusalOf } from './error.js';
import type { Message } from './message.js';

/** A press whose form is not ready yet. */
interface Awaited {
  timer: NodeJS.Timeout;
  /** Set once a blank form has been asked for. Resolves to whether Slack said that it opened. */
  blank?: Promise<boolean>;
}

function words(text: string): KnownBlock[] {
  return [{ type: 'section', text: { type: 'plain_text', text } }];
}

function withoutInputs(blocks: KnownBlock[]): ModalView {
  const [title, close] = [{ type: 'plain_text', text: 'Arc' } as const, { type: 'plain_text', text: 'Close' } as const];
  return { type: 'modal', title, close, blocks };
}

/**
 * Slack opens a form only within three seconds of the press, and an access check may take longer. So where a form is
 * not ready soon, a blank one opens in its place. That holds nothing, so it needs no check, and it is filled afterwards
 * with the form or the refusal. It is named after its trigger, so the next process can fill it too.
 */
export class Forms {
  readonly #awaited = new Map<string, Awaited>();

  constructor(private readonly api: SlackApi) {}

  /** A press that came at `pressedAt` will probably lead to `open`. Whatever it leads to, `settle` or `forget` must follow. */
  expect(triggerId: string, pressedAt: number, signal: AbortSignal): void {
    const { formWaitMs } = this.api.timing;
    const view = { ...withoutInputs(words('One moment…')), external_id: triggerId };
    const openBlank = (): void => void (awaited.blank = this.#open(triggerId, view, signal));
    const waitMs = Math.max(0, formWaitMs - Math.max(0, Date.now() - pressedAt));
    const awaited: Awaited = { timer: setTimeout(openBlank, waitMs).unref() };
    this.#awaited.set(triggerId, awaited);
  }

  /** Resolves to false if the person saw no form. */
  async open(triggerId: string, view: ModalView, signal: AbortSignal): Promise<boolean> {
    const blank = this.#take(triggerId);
    if (!blank) return this.#open(triggerId, view, signal);
    const wasOpened = await blank;
    const outcome = await this.#fill(triggerId, view, signal);
    // Whoever closed the blank form wants none.
    return outcome === 'filled' || (outcome === 'closed' && wasOpened);
  }

  /** Puts the press's answer into a form that is still blank. Resolves to whether that has given the whole answer. */
  async settle(triggerId: string, answer: Message | undefined, signal: AbortSignal): Promise<boolean> {
    const blank = this.#take(triggerId);
    if (!blank) return false;
    await blank;
    // A button belongs in a message: pressed in a form, it has no channel.
    const blocks = answer?.blocks.filter(({ type }) => type === 'section' || type === 'context') ?? [];
    const isWhole = blocks.length === answer?.blocks.length && blocks.length > 0;
    const rest = words(
      answer ? 'The answer is in the conversation. Close this to see it.' : 'Done. You can close this.',
    );
    return (await this.#fill(triggerId, withoutInputs(isWhole ? blocks : rest), signal)) === 'filled' && isWhole;
  }

  forget(triggerId: string): void {
    clearTimeout(this.#awaited.get(triggerId)?.timer);
    this.#awaited.delete(triggerId);
  }

  #take(triggerId: string): Promise<boolean> | undefined {
    const blank = this.#awaited.get(triggerId)?.blank;
    this.forget(triggerId);
    return blank;
  }

  #open(triggerId: string, view: ModalView, signal: AbortSignal): Promise<boolean> {
    return this.api.attempt('views.open', { trigger_id: triggerId, view }, { signal, attempts: 1 });
  }

  async #fill(id: string, view: ModalView, signal: AbortSignal): Promise<'filled' | 'closed' | 'failed'> {
    try {
      await this.api.call('views.update', { external_id: id, view: { ...view, external_id: id } }, { signal });
      return 'filled';
    } catch (error) {
      if (refusalOf(error) === 'not_found') return 'closed';
      if (!signal.aborted) this.api.log.warn({ err: error }, 'a form could not be filled');
      return 'failed';
    }
  }
}
