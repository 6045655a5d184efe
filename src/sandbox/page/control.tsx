import { useState, type ReactNode } from 'react';
import type { Block, MessageRef } from '../slack/types.js';
import { Confirm } from './dialog.js';
import { Options } from './input.js';
import { Link } from './link.js';
import { usePage } from './page-context.js';
import { SlackText, wordsOf } from './slack-block.js';

export type Surface = MessageRef | 'home' | 'modal';

/** A button or a menu that tells the bot at once. */
export function Control({ element, blockId, on }: { element: Block; blockId: string; on: Surface }): ReactNode {
  const { act } = usePage();
  const [confirming, setConfirming] = useState(false);
  const confirm = element.confirm as Block | undefined;
  const className = `button ${wordsOf(element.style)}`;
  const click = (option?: string): void => {
    void act({ type: 'click', on, control: { blockId, actionId: element.action_id ?? '', option } });
  };

  if (element.type !== 'button') {
    const label = wordsOf(element.placeholder) || 'Choose';
    const chosen = (element.initial_option as Block | undefined)?.value ?? '';
    return (
      <select aria-label={label} value={chosen} onChange={(event) => click(event.target.value)}>
        <option value="" disabled>
          {label}
        </option>
        <Options element={element} />
      </select>
    );
  }
  if (element.url)
    return (
      <Link href={element.url} className={className} onClick={click}>
        {wordsOf(element.text)}
      </Link>
    );
  return (
    <>
      <button type="button" className={className} onClick={() => (confirm ? setConfirming(true) : click())}>
        {wordsOf(element.text)}
      </button>
      {confirm && confirming && (
        <Confirm
          title={wordsOf(confirm.title)}
          deny={wordsOf(confirm.deny)}
          confirm={wordsOf(confirm.confirm)}
          look={wordsOf(confirm.style) || 'primary'}
          onClose={() => setConfirming(false)}
          onConfirm={click}
        >
          <SlackText text={confirm.text as Block} />
        </Confirm>
      )}
    </>
  );
}
