import type { ReactNode } from 'react';
import { channelById, type DemoChannel } from '../demo/channels.js';
import type { MessageRef } from '../slack/types.js';
import { go, type Address, type Place } from './address.js';
import { focusPane } from './focus.js';
import { Avatar, Icon } from './icons.js';
import { moveInRow } from './keys.js';

const CAST = [
  { id: 'UEDITOR', name: 'Editor', may: 'Asks, approves and undoes' },
  { id: 'ULEAD', name: 'Lead', may: 'A second editor' },
  { id: 'UMEMBER', name: 'Member', may: 'Cannot approve or undo' },
  { id: 'UGUEST', name: 'Guest', may: 'Has no access to Arc' },
];

export function openThread(thread: MessageRef): void {
  go({ thread });
  // A pane takes focus as it appears, but this one may be open already.
  focusPane(document.querySelector(`.thread[data-root="${thread.ts}"]`));
}

export function TopBar({ address: { user, thread }, polling }: { address: Address; polling: boolean }): ReactNode {
  // A thread in a channel stays open, so that an editor can take over from a member. One in a DM is private.
  const switchTo = (id: string): void =>
    go({ user: id, thread: id === user || channelById(thread?.channel ?? '') ? thread : undefined });
  return (
    <header className="top-bar">
      <h1>arc-slack</h1>
      <p role="note">
        <strong>Arc’s answers are scripted.</strong>{' '}
        <span className="roomy">The bot is the real one, on a local stand-in for Slack.</span>
        {polling && ' It polls: no cards, and only editors may ask.'}
      </p>
      <div className="cast" role="group" aria-label="Act as" data-arrows onKeyDown={moveInRow}>
        <span aria-hidden="true">Act as</span>
        {CAST.map(({ id, name, may }) => (
          <button
            key={id}
            type="button"
            title={may}
            aria-pressed={id === user}
            tabIndex={id === user ? 0 : -1}
            onClick={() => switchTo(id)}
          >
            <Avatar user={id} name={name} />
            {name}
          </button>
        ))}
      </div>
    </header>
  );
}

export function Sidebar({ place, channels }: { place: Place; channels: DemoChannel[] }): ReactNode {
  // An address may name a channel that this demo lacks, and the page then shows the DM.
  const shown = place === 'home' || channels.some(({ name }) => name === place) ? place : 'messages';
  const item = (to: Place, label: string, icon: ReactNode): ReactNode => (
    <button
      key={to}
      type="button"
      aria-current={to === shown ? 'page' : undefined}
      tabIndex={to === shown ? 0 : -1}
      onClick={() => go({ place: to, thread: undefined })}
    >
      {icon}
      {label}
    </button>
  );
  return (
    <nav className="sidebar" aria-label="Workspace" data-arrows onKeyDown={moveInRow}>
      <p className="workspace-name">Demo workspace</p>
      <p>Channels</p>
      {channels.map(({ name }) => item(name, name, <Icon name="hash" />))}
      <p>Direct messages</p>
      {item('messages', 'Arc', <Avatar user="UARC" name="Arc" />)}
      <p>Apps</p>
      {item('home', 'App Home', <Icon name="home" />)}
    </nav>
  );
}
