import { useEffect, useRef, type ReactNode } from 'react';
import { IconButton } from './icons.js';

export function Dialog(props: { title: string; wide?: boolean; onClose: () => void; children: ReactNode }): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      className={props.wide ? 'wide' : undefined}
      aria-label={props.title}
      onCancel={(event) => {
        event.preventDefault();
        event.stopPropagation();
        props.onClose();
      }}
    >
      <header>
        <h2>{props.title}</h2>
        <IconButton icon="close" label="Close dialog" onClick={props.onClose} />
      </header>
      {props.children}
    </dialog>
  );
}
