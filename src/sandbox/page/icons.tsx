import type { ReactNode } from 'react';

const PATHS = {
  hash: 'M8.5 3 6.5 17M13.5 3l-2 14M4 7.5h13M3 12.5h13',
  home: 'M3.5 9 10 3.5 16.5 9v7.5H12V12H8v4.5H3.5z',
  close: 'm5 5 10 10M15 5 5 15',
  send: 'M3.5 3.5 17 10 3.5 16.5 5.5 10zM5.5 10H11',
  attach: 'm15.5 9.5-5.7 5.7a3.5 3.5 0 0 1-5-5l6-6a2.4 2.4 0 0 1 3.4 3.4l-6 6a1.2 1.2 0 0 1-1.7-1.7L12 6.5',
  reply: 'M10 3.5c4 0 7 2.6 7 6s-3 6-7 6c-.8 0-1.5-.1-2.2-.3L4 16.5l.8-3A5.6 5.6 0 0 1 3 9.5c0-3.4 3-6 7-6z',
  spark: 'm10 3 1.8 5.2L17 10l-5.2 1.8L10 17l-1.8-5.2L3 10l5.2-1.8z',
  eye: 'M2 10s3-5.5 8-5.5 8 5.5 8 5.5-3 5.5-8 5.5S2 10 2 10zM10 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4z',
  file: 'M5 2.5h6.5L15.5 6.5v11H5zM11 2.5V7h4.5M7.5 11H13M7.5 14H13',
  forward: 'm11.5 4 5.5 5.5-5.5 5.5v-3.5c-4 0-6.5 1-8.5 4 .5-5 3-8 8.5-8z',
  edit: 'm3.5 16.5 1-4 9-9 3 3-9 9zM11.5 5.5l3 3',
  trash: 'M3.5 5.5h13M7.5 5.5v-2h5v2M5 5.5l1 11h8l1-11M8.5 8.5v5M11.5 8.5v5',
  stop: 'M6 6h8v8H6z',
};

export function Icon({ name }: { name: keyof typeof PATHS }): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton(props: { icon: keyof typeof PATHS; label: string; onClick: () => void }): ReactNode {
  return (
    <button type="button" className="icon-button" aria-label={props.label} title={props.label} onClick={props.onClick}>
      <Icon name={props.icon} />
    </button>
  );
}

export function Avatar({ user, name }: { user: string; name: string }): ReactNode {
  if (user === 'UARC') return <img className="avatar" src="/icon.svg" alt="" />;
  return <span className="avatar" data-user={user} data-initial={name[0]} aria-hidden="true" />;
}
