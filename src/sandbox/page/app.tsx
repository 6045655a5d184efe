import { useEffect, useState, type ReactNode } from 'react';
import { CHANNELS } from '../demo/channels.js';
import type { Act, Outcome, PageFile } from '../demo/protocol.js';
import { useAddress } from './address.js';
import { FileViewer } from './files.js';
import { useKeptFocus } from './focus.js';
import { Modal } from './modal.js';
import { Sidebar, TopBar } from './navigation.js';
import { PageContext, type Page } from './page-context.js';
import { ChannelPane, HomePane, ThreadPane } from './panes.js';
import { liveThreads, useAskedThread } from './use-asked-thread.js';
import { useLiveState } from './use-live-state.js';

const NOTICE_MS = 6000;

/** The acts for which the bot may post a thread's first message itself. */
const mayStartThread = (act: Act): boolean =>
  act.type === 'click' ||
  act.type === 'submit' ||
  ((act.type === 'say' || act.type === 'prompt') && act.text.startsWith('/'));

/** Gives the outcome, or in words why there is none. */
async function post(act: Act): Promise<Outcome | string> {
  const response = await fetch('/act', { method: 'POST', body: JSON.stringify(act) }).catch(() => {});
  if (!response) return 'That did not reach the demo.';
  return response.ok ? ((await response.json()) as Outcome) : response.text();
}

export function App(): ReactNode {
  const address = useAddress();
  const { user, place, thread } = address;
  const [file, openFile] = useState<PageFile>();
  const [notice, setNotice] = useState('');
  const { state, online } = useLiveState(user, thread);
  const awaitThread = useAskedThread(state);
  useKeptFocus();

  useEffect(() => {
    if (place === 'home' || place === 'messages') void post({ type: 'open', tab: place, user });
  }, [place, user]);

  useEffect(() => openFile(undefined), [address]);

  useEffect(() => {
    const timer = setTimeout(() => setNotice(''), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);

  if (!state) return null;
  const alert = online ? notice : 'The demo has stopped. Start it again to go on.';
  const channels = CHANNELS.filter(({ id }) => id in state.channels);
  const [root] = state.thread;

  const act: Page['act'] = async (what) => {
    const whole = { ...what, user };
    const before = { known: liveThreads(state), search: location.search, at: performance.now() };
    const here = [thread?.channel, place === 'messages' ? state.dm : channels.find(({ name }) => name === place)?.id];
    const outcome = await post(whole);
    const failed = typeof outcome === 'string';
    setNotice(failed ? outcome : '');
    if (!failed && (outcome.asked || mayStartThread(whole)))
      awaitThread({ ...before, here, asked: outcome.asked, isForm: whole.type === 'submit' });
    return !failed;
  };
  return (
    <PageContext value={{ user, dm: state.dm, people: state.people, groups: state.groups, act, openFile }}>
      <TopBar address={address} polling={state.polling} />
      <div className="workspace">
        <Sidebar place={place} channels={channels} />
        {state.user !== user ? (
          // Until the new person's state comes, nothing of the last one's may show or be acted on.
          <main className="pane" aria-busy="true" />
        ) : (
          <>
            {place === 'home' ? (
              <HomePane view={state.home} />
            ) : (
              <ChannelPane key={place} state={state} shown={channels.find(({ name }) => name === place)} />
            )}
            {thread && root && (
              <ThreadPane
                key={root.ts}
                root={root}
                replies={state.thread.slice(1)}
                tour={state.tours.find(({ roots }) => roots.includes(root.ts))}
              />
            )}
          </>
        )}
      </div>
      {state.modal && state.user === user && <Modal key={state.modal.id} view={state.modal} />}
      {file && <FileViewer file={file} />}
      <p className="key-hint">Arrow keys move here. Tab goes on.</p>
      {alert && (
        <p className="notice" role="alert">
          {alert}
        </p>
      )}
    </PageContext>
  );
}
