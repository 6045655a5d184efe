import { useEffect, useRef, type ReactNode } from 'react';
import { channelById, type DemoChannel } from '../demo/channels.js';
import type { PageMessage, PageState, PageView, TourStep } from '../demo/protocol.js';
import { go } from './address.js';
import { Blocks } from './blocks.js';
import { Composer } from './composer.js';
import { focusPane } from './focus.js';
import { Avatar, Icon, IconButton } from './icons.js';
import { MessageRow, replyCount } from './message-row.js';
import { usePage } from './page-context.js';
import { Chips, Prompts } from './prompts.js';
import { Scroller } from './scroller.js';
import { Tour } from './tour.js';
import { useEscape } from './use-escape.js';
import { WayBack } from './way-back.js';

const DM_ABOUT = 'Arc explains, changes and evaluates your CX Agent Studio app. Each message here starts a thread.';

function titleOf(channel: DemoChannel | undefined): string {
  return channel ? `#${channel.name}` : 'Arc';
}

/** Without a channel to be `shown`, it shows the DM. */
export function ChannelPane({ state, shown }: { state: PageState; shown: DemoChannel | undefined }): ReactNode {
  const isDm = !shown;
  const channel = shown?.id ?? state.dm;
  const name = titleOf(shown);
  const { hint, tours, thread } = state;
  const tour = tours.find(
    (each) => each.channel === channel && each.number < each.of && !each.roots.includes(thread[0]?.ts ?? ''),
  );
  return (
    <main className="pane channel" aria-label={name}>
      <header>
        {isDm ? <Avatar user="UARC" name="Arc" /> : <Icon name="hash" />}
        <h2>{shown?.name ?? 'Arc'}</h2>
      </header>
      <Scroller label={`Messages in ${name}`}>
        <div className="welcome" tabIndex={-1}>
          <Avatar user="UARC" name="Arc" />
          <h3>{shown?.title ?? 'Just you and Arc'}</h3>
          <p>
            {shown?.about ?? DM_ABOUT}
            {isDm && !state.polling && ' Type /arc use prod to work on the production app.'}
            {hint && channel === 'CGENERAL' && ' In #feed, a bad release from the console waits to be rolled back.'}
          </p>
          {isDm && <Chips label="Arc suggests" prompts={state.suggested} channel={channel} />}
        </div>
        {state.channels[channel]?.map((message) => (
          <MessageRow key={message.ts} message={message} />
        ))}
      </Scroller>
      {tour && <Tour step={tour} />}
      {hint?.about.channel === channel && <WayBack hint={hint} isOpen={state.thread[0]?.ts === hint.about.ts} />}
      {(isDm || shown.hasPrompts) && <Prompts prompts={state.prompts} channel={channel} />}
      <Composer label={`Message ${name}`} channel={channel} />
    </main>
  );
}

function SessionStatus({ root }: { root: PageMessage }): ReactNode {
  const { act } = usePage();
  const { session, channel, ts } = root;
  if (session?.status === 'suspended')
    return (
      <p className="session" role="status">
        Arc is waiting for an answer
      </p>
    );
  if (session?.status !== 'processing') return null;
  return (
    <p className="session" role="status">
      <span className="spinner" />
      Arc {session.statusText ?? 'is working…'}
      <button
        type="button"
        className="button"
        aria-label="Stop Arc"
        onClick={() => void act({ type: 'stop', on: { channel, ts } })}
      >
        <Icon name="stop" /> Stop
      </button>
    </p>
  );
}

export function ThreadPane(props: { root: PageMessage; replies: PageMessage[]; tour?: TourStep }): ReactNode {
  const { root, replies, tour } = props;
  const pane = useRef<HTMLElement>(null);
  const close = (): void => go({ thread: undefined });
  useEffect(() => focusPane(pane.current), []);
  useEscape(close);
  return (
    <aside ref={pane} data-root={root.ts} className="pane thread" aria-label="Thread">
      <header>
        <h2>Thread</h2>
        <span>{root.session?.title ?? titleOf(channelById(root.channel))}</span>
        <IconButton icon="close" label="Close thread" onClick={close} />
      </header>
      <Scroller label="Messages in the thread">
        <MessageRow message={root} inThread />
        {root.replyCount > 0 && <p className="rule">{replyCount(root)}</p>}
        {replies.map((message) => (
          <MessageRow key={message.ts} message={message} inThread />
        ))}
      </Scroller>
      <SessionStatus root={root} />
      {tour && <Tour step={tour} open={root} />}
      <Composer label="Reply in thread" channel={root.channel} threadTs={root.ts} />
    </aside>
  );
}

export function HomePane({ view }: { view: PageView | undefined }): ReactNode {
  return (
    <main className="pane" aria-label="App Home">
      <header>
        <Avatar user="UARC" name="Arc" />
        <h2>App Home</h2>
      </header>
      <div className="scroller home" tabIndex={0}>
        {view ? <Blocks blocks={view.blocks} on="home" /> : <p>Nothing here yet.</p>}
      </div>
    </main>
  );
}
