import type { ReactNode } from 'react';
import { Avatar, Icon } from './icons.js';

export type Place = 'general' | 'messages' | 'home';

const CAST = [
  { id: 'UEDITOR', name: 'Editor', may: 'Asks, approves and undoes' },
  { id: 'UMEMBER', name: 'Member', may: 'Asks, but cannot approve' },
  { id: 'UGUEST', name: 'Guest', may: 'Has no access to Arc' },
];

export function TopBar({ user, onSwitch }: { user: string; onSwitch: (user: string) => void }): ReactNode {
  return (
    <header className="top-bar">
      <h1>arc-slack</h1>
      <p role="note">
        <strong>Arc’s answers are scripted.</strong> The bot is the real one, on a local stand-in for Slack.
      </p>
      <div className="cast" role="group" aria-label="Act as">
        <span aria-hidden="true">Act as</span>
        {CAST.map(({ id, name, may }) => (
          <button key={id} type="button" title={may} aria-pressed={id === user} onClick={() => onSwitch(id)}>
            <Avatar user={id} name={name} />
            {name}
          </button>
        ))}
      </div>
    </header>
  );
}

export function Sidebar({ place, onGo }: { place: Place; onGo: (place: Place) => void }): ReactNode {
  const item = (to: Place, label: string, icon: ReactNode): ReactNode => (
    <button type="button" aria-current={to === place ? 'page' : undefined} onClick={() => onGo(to)}>
      {icon}
      {label}
    </button>
  );
  return (
    <nav className="sidebar" aria-label="Workspace">
      <p className="workspace-name">Demo workspace</p>
      <p>Channels</p>
      {item('general', 'general', <Icon name="hash" />)}
      <p>Direct messages</p>
      {item('messages', 'Arc', <Avatar user="UARC" name="Arc" />)}
      <p>Apps</p>
      {item('home', 'App Home', <Icon name="home" />)}
    </nav>
  );
}
