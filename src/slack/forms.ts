import type { KnownBlock, ModalView } from '@slack/types';
import type { SlackApi } from './api.js';
import { contentRefusalOf, refusalOf, SlackError } from './error.js';
import type { Message } from './message.js';

/** Why a person saw no form. `late`: the press was over three seconds old. `layout`: Slack refused the form itself. */
export interface Unopened {
  cause: 'late' | 'layout' | 'other';
  code: string;
}

const EXPIRED = new Set(['expired_trigger_id', 'trigger_expired']);
/** Slack's code for a form that is not open. */
const NOT_OPEN = 'not_found';

function unopened(error: unknown): Unopened {
  const code = error instanceof SlackError ? error.code : 'not_sent';
  return { cause: EXPIRED.has(code) ? 'late' : contentRefusalOf(error) ? 'layout' : 'other', code };
}

/** A press whose form is not ready yet. */
interface Awaited {
  timer: NodeJS.Timeout;
  /** Set once a blank form has been asked for. Resolves to why it did not open, if Slack did not say that it did. */
  blank?: Promise<Unopened | undefined>;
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

  /** Resolves to why the person saw no form, if they saw none. A blank one then stays for `settle` to fill. */
  async open(triggerId: string, view: ModalView, signal: AbortSignal): Promise<Unopened | undefined> {
    const { blank } = this.#awaited.get(triggerId) ?? {};
    if (!blank) {
      this.forget(triggerId);
      return this.#open(triggerId, view, signal);
    }
    const blankFailure = await blank;
    const failure = await this.#fill(triggerId, view, signal);
    if (failure && failure.code !== NOT_OPEN) return failure;
    this.forget(triggerId);
    // Whoever closed the blank form wants none.
    return failure && blankFailure;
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
    if (isWhole) {
      const failure = await this.#fill(triggerId, withoutInputs(blocks), signal);
      if (failure?.cause !== 'layout') return !failure;
    }
    await this.#fill(triggerId, withoutInputs(rest), signal);
    return false;
  }

  forget(triggerId: string): void {
    clearTimeout(this.#awaited.get(triggerId)?.timer);
    this.#awaited.delete(triggerId);
  }

  #take(triggerId: string): Awaited['blank'] {
    const blank = this.#awaited.get(triggerId)?.blank;
    this.forget(triggerId);
    return blank;
  }

  async #open(triggerId: string, view: ModalView, signal: AbortSignal): Promise<Unopened | undefined> {
    try {
      await this.api.call('views.open', { trigger_id: triggerId, view }, { signal, attempts: 1 });
      return undefined;
    } catch (error) {
      if (!signal.aborted) this.api.log.warn({ err: error }, 'a form could not be opened');
      return unopened(error);
    }
  }

  async #fill(id: string, view: ModalView, signal: AbortSignal): Promise<Unopened | undefined> {
    try {
      await this.api.call('views.update', { external_id: id, view: { ...view, external_id: id } }, { signal });
      return undefined;
    } catch (error) {
      if (!signal.aborted && refusalOf(error) !== NOT_OPEN)
        this.api.log.warn({ err: error }, 'a form could not be filled');
      return unopened(error);
    }
  }
}
