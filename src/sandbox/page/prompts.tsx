import { useState, type ReactNode } from 'react';
import type { Prompt } from '../demo/protocol.js';
import { goToChannel } from './address.js';
import { Dialog } from './dialog.js';
import { moveInRow } from './keys.js';
import { usePage } from './page-context.js';

const MOST_CHIPS = 3;

interface Props {
  prompts: Prompt[];
  channel: string;
}

function useSend(channel: string): (prompt: Prompt) => void {
  const { act } = usePage();
  return ({ text, forwards, channel: own }) => {
    if (own) goToChannel(own);
    void act({ type: 'prompt', channel: own ?? channel, text, forwards });
  };
}

export function Chips(props: Props & { label: string; children?: ReactNode }): ReactNode {
  const { label, prompts, channel, children } = props;
  const send = useSend(channel);
  if (prompts.length === 0) return null;
  return (
    <div className="chips" role="group" aria-label={label} data-arrows onKeyDown={moveInRow}>
      <span aria-hidden="true">{label}</span>
      {prompts.map((prompt, index) => (
        <button
          key={prompt.label}
          type="button"
          title={prompt.text}
          tabIndex={index === 0 ? 0 : -1}
          onClick={() => send(prompt)}
        >
          {prompt.label}
        </button>
      ))}
      {children}
    </div>
  );
}

/** The first few of the demo's prompts, with all of them a press away. */
export function Prompts({ prompts, channel }: Props): ReactNode {
  const send = useSend(channel);
  const [isOpen, setOpen] = useState(false);
  const choose = (prompt: Prompt): void => {
    setOpen(false);
    send(prompt);
  };
  return (
    <>
      <Chips label="Try" prompts={prompts.slice(0, MOST_CHIPS)} channel={channel}>
        <button
          type="button"
          className="more"
          aria-label="More prompts"
          aria-haspopup="dialog"
          tabIndex={-1}
          onClick={() => setOpen(true)}
        >
          More<span className="roomy"> prompts</span>…
        </button>
      </Chips>
      {isOpen && (
        <Dialog title="Prompts to try" onClose={() => setOpen(false)}>
          <div className="dialog-body prompts" onKeyDown={moveInRow}>
            {prompts.map((prompt) => (
              <button key={prompt.label} type="button" aria-label={prompt.label} onClick={() => choose(prompt)}>
                <strong>{prompt.label}</strong>
                {prompt.text !== prompt.label && <small>{prompt.text}</small>}
              </button>
            ))}
          </div>
        </Dialog>
      )}
    </>
  );
}
