import { useLayoutEffect, useRef, type ReactNode } from 'react';
import { IconButton } from './icons.js';

interface Props {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog(props: Props): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing, unlike mere removal, gives focus back to whatever opened it.
    return () => element?.close();
  }, []);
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

/** Asks before something is done. Either answer closes it. */
export function Confirm(
  props: Props & { deny: string; confirm: string; look: string; onConfirm: () => void },
): ReactNode {
  const confirm = (): void => {
    props.onClose();
    props.onConfirm();
  };
  return (
    <Dialog title={props.title} onClose={props.onClose}>
      <div className="dialog-body">{props.children}</div>
      <footer>
        <button type="button" className="button" onClick={props.onClose}>
          {props.deny}
        </button>
        <button type="button" className={`button ${props.look}`} onClick={confirm}>
          {props.confirm}
        </button>
      </footer>
    </Dialog>
  );
}
