import { useEffect, useState } from 'react';
import type { PageMessage, PageState } from '../demo/protocol.js';
import type { MessageRef } from '../slack/types.js';
import { go } from './address.js';
import { isWriting } from './focus.js';

/** After this, a new message that names the visitor is news about them and not their thread. */
const POSTED_WITHIN_MS = 5_000;

/** What the visitor last did that may start a thread. */
interface Asking {
  /** Unknown after a command or a button, for which the bot posts the thread's first message itself. */
  asked: MessageRef | undefined;
  /** The threads that were under way before. */
  known: PageMessage[];
  /** The page's address at the time. */
  search: string;
  /** The channels that they had in view, and when. */
  here: (string | undefined)[];
  at: number;
  /** A form goes on with what opened it, which may have named the thread. */
  isForm: boolean;
  /** An earlier message that has no reply yet. A press, such as on its sign-in link, does not give it up. */
  waiting?: MessageRef;
}

/** The threads in which the bot has spoken. On a phone, an empty pane would hide a refusal or a sign-in link. */
export function liveThreads(state: PageState | undefined): PageMessage[] {
  return Object.values(state?.channels ?? {})
    .flat()
    .filter((message) => message.replyCount > 0);
}

/** The bot begins such a message with the person: "Editor asked: …". */
function isPostedFor(
  { user, people }: PageState,
  { fromBot, fallback, channel }: PageMessage,
  asking: Asking,
): boolean {
  if (!asking.here.includes(channel) || performance.now() - asking.at > POSTED_WITHIN_MS) return false;
  const [first] = /\w+/.exec(fallback) ?? [];
  return fromBot && (first === user || first === people.find(({ id }) => id === user)?.name);
}

/** Opens the thread that the visitor's own request starts, unless they have moved on or begun to write. */
export function useAskedThread(state: PageState | undefined): (asking: Asking) => void {
  const [asking, setAsking] = useState<Asking>();

  useEffect(() => {
    if (!state || !asking) return;
    if (asking.search !== location.search) return setAsking(undefined);
    const root = liveThreads(state)
      .filter(({ ts }) => !asking.known.some((known) => known.ts === ts))
      .find((fresh) =>
        asking.asked
          ? fresh.ts === asking.asked.ts
          : fresh.ts === asking.waiting?.ts || isPostedFor(state, fresh, asking),
      );
    if (!root) return;
    setAsking(undefined);
    // The shortcut's form may still be closing, and its text is no draft.
    if (state.modal || !isWriting()) go({ thread: root });
  }, [state, asking]);

  return (next) =>
    setAsking((earlier) =>
      next.isForm && earlier?.asked ? earlier : { ...next, waiting: earlier?.asked ?? earlier?.waiting },
    );
}
