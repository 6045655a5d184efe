import { useCallback, useEffect, useState, type ReactNode } from 'react';
import type { PageFile } from '../demo/protocol.js';
import type { MessageRef } from '../slack/types.js';
import { ChannelPane, HomePane, ThreadPane } from './panes.js';
import { FileViewer } from './files.js';
import { Modal } from './modal.js';
import { Sidebar, TopBar, type Place } from './navigation.js';
import { PageContext, type Page } from './page-context.js';
import { useLiveState } from './use-live-state.js';
import { useNewThread } from './use-new-thread.js';

const NOTICE_MS = 6000;

export function App(): ReactNode {
  const [user, setUser] = useState('UEDITOR');
  const [place, setPlace] = useState<Place>('general');
  const [thread, openThread] = useState<MessageRef>();
  const [file, openFile] = useState<PageFile>();
  const [notice, setNotice] = useState('');
  const { state, online } = useLiveState(user, thread);
  useNewThread(state, openThread);

  const act = useCallback<Page['act']>(
    async (what) => {
      const response = await fetch('/act', { method: 'POST', body: JSON.stringify({ ...what, user }) }).catch(() => {});
      setNotice(response ? await response.text() : 'That did not reach the demo.');
      return response?.ok ?? false;
    },
    [user],
  );

  useEffect(() => {
    if (place !== 'general') void act({ type: 'open', tab: place });
  }, [place, act]);

  useEffect(() => {
    const timer = setTimeout(() => setNotice(''), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);

  if (!state) return null;
  const [root] = state.thread;
  const alert = online ? notice : 'The demo has stopped. Start it again to go on.';
  const go = (next: Place): void => {
    if (next !== place) openThread(undefined);
    setPlace(next);
  };
  return (
    <PageContext value={{ people: state.people, act, openThread, openFile }}>
      <TopBar user={user} onSwitch={setUser} />
      <div className="workspace">
        <Sidebar place={place} onGo={go} />
        {place === 'home' ? (
          <HomePane view={state.home} />
        ) : (
          <ChannelPane key={place} state={state} isDm={place === 'messages'} />
        )}
        {thread && root && <ThreadPane key={root.ts} root={root} replies={state.thread.slice(1)} />}
      </div>
      {state.modal && <Modal key={state.modal.id} view={state.modal} />}
      {file && <FileViewer file={file} />}
      {alert && (
        <p className="notice" role="alert">
          {alert}
        </p>
      )}
    </PageContext>
  );
}
