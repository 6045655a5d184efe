import type { ReactNode } from 'react';
import type { PageMessage, PageState, PageView, Prompt } from '../demo/protocol.js';
import { Blocks } from './blocks.js';
import { Composer } from './composer.js';
import { Avatar, Icon, IconButton } from './icons.js';
import { MessageRow, replyCount } from './message-row.js';
import { usePage } from './page-context.js';
import { Scroller } from './scroller.js';

function Chips({ label, prompts, channel }: { label: string; prompts: Prompt[]; channel: string }): ReactNode {
  const { act } = usePage();
  if (prompts.length === 0) return null;
  const addressed = (text: string): string =>
    channel.startsWith('D') || /^\/|@Arc\b/.test(text) ? text : `@Arc ${text}`;
  return (
    <div className="chips" role="group" aria-label={label}>
      <span aria-hidden="true">{label}</span>
      {prompts.map(({ label: name, text }) => (
        <button
          key={name}
          type="button"
          title={text}
          onClick={() => void act({ type: 'say', channel, text: addressed(text), files: [] })}
        >
          {name}
        </button>
      ))}
    </div>
  );
}

export function ChannelPane({ state, isDm }: { state: PageState; isDm: boolean }): ReactNode {
  const channel = isDm ? state.dm : 'CGENERAL';
  const name = isDm ? 'Arc' : '#general';
  return (
    <main className="pane channel" aria-label={name}>
      <header>
        {isDm ? <Avatar user="UARC" name="Arc" /> : <Icon name="hash" />}
        <h2>{isDm ? 'Arc' : 'general'}</h2>
      </header>
      <Scroller label={`Messages in ${name}`}>
        <div className="welcome">
          <Avatar user="UARC" name="Arc" />
          <h3>{isDm ? 'Just you and Arc' : 'Build your agent with Arc'}</h3>
          <p>
            Arc explains, changes and evaluates your CX Agent Studio app.{' '}
            {isDm ? 'Each message here starts a thread.' : 'Mention @Arc, type /arc help, or pick a prompt below.'}
          </p>
          {isDm && <Chips label="Arc suggests" prompts={state.suggested} channel={channel} />}
        </div>
        {state.channels[channel]?.map((message) => (
          <MessageRow key={message.ts} message={message} />
        ))}
      </Scroller>
      <Chips label="Try" prompts={state.prompts} channel={channel} />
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

export function ThreadPane({ root, replies }: { root: PageMessage; replies: PageMessage[] }): ReactNode {
  const { openThread } = usePage();
  return (
    <aside className="pane thread" aria-label="Thread">
      <header>
        <h2>Thread</h2>
        <span>{root.session?.title ?? (root.channel.startsWith('D') ? 'Arc' : '#general')}</span>
        <IconButton icon="close" label="Close thread" onClick={() => openThread(undefined)} />
      </header>
      <Scroller label="Messages in the thread">
        <MessageRow message={root} inThread />
        {root.replyCount > 0 && <p className="rule">{replyCount(root)}</p>}
        {replies.map((message) => (
          <MessageRow key={message.ts} message={message} inThread />
        ))}
      </Scroller>
      <SessionStatus root={root} />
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
      <div className="scroller home">{view ? <Blocks blocks={view.blocks} on="home" /> : <p>Nothing here yet.</p>}</div>
    </main>
  );
}
