import { useId, useState, type KeyboardEvent, type ReactNode, type RefObject } from 'react';
import { flushSync } from 'react-dom';
import { completionsOf, type Completion } from './completions.js';
import { usePage } from './page-context.js';

interface Props {
  box: RefObject<HTMLTextAreaElement | null>;
  label: string;
  text: string;
  takesCommands?: boolean;
  onChange: (text: string) => void;
  onEnter: () => void;
  onEscape?: () => void;
}

/** Where a message is written. It completes mentions and `/arc`. */
export function TextBox({ box, label, text, takesCommands = false, onChange, onEnter, onEscape }: Props): ReactNode {
  const { people } = usePage();
  const listId = useId();
  // Undefined hides the list, while focus is elsewhere.
  const [caret, setCaret] = useState<number>();
  const [moves, setMoves] = useState(0);
  // Where the caret was when Escape hid the list. React reports a selection after some keys that moved nothing.
  const [hiddenAt, hideAt] = useState<number>();
  const completions =
    caret === undefined || caret === hiddenAt ? [] : completionsOf(text.slice(0, caret), people, takesCommands);
  const chosen = completions.at(moves % completions.length);

  const complete = ({ word, replaces }: Completion): void => {
    const head = `${text.slice(0, (caret ?? 0) - replaces)}${word} `;
    flushSync(() => onChange(head + text.slice(caret).replace(/^ /, '')));
    box.current?.setSelectionRange(head.length, head.length);
    setCaret(head.length);
  };
  const keys: Record<string, (() => void) | undefined> = chosen
    ? {
        Enter: () => complete(chosen),
        Tab: () => complete(chosen),
        ArrowDown: () => setMoves(moves + 1),
        ArrowUp: () => setMoves(moves - 1),
        Escape: () => hideAt(caret),
      }
    : { Enter: onEnter, Escape: onEscape };
  const onKeyDown = (event: KeyboardEvent): void => {
    const handle = keys[event.key];
    if (!handle || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    handle();
  };
  const follow = ({ currentTarget }: { currentTarget: HTMLTextAreaElement }): void => {
    setCaret(currentTarget.selectionEnd);
    setMoves(0);
  };

  return (
    <>
      {chosen && (
        <div id={listId} className="completions" role="listbox" aria-label="Completions">
          {completions.map((completion) => (
            <div
              key={completion.word}
              id={listId + completion.word}
              role="option"
              aria-selected={completion === chosen}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => complete(completion)}
            >
              <strong>{completion.word}</strong> {completion.hint} {completion === chosen && <kbd>Tab</kbd>}
            </div>
          ))}
        </div>
      )}
      <textarea
        ref={box}
        rows={1}
        aria-label={label}
        aria-autocomplete="list"
        aria-controls={chosen && listId}
        aria-activedescendant={chosen && listId + chosen.word}
        placeholder={label}
        value={text}
        onChange={(event) => {
          onChange(event.target.value);
          hideAt(undefined);
          follow(event);
        }}
        onSelect={follow}
        onFocus={follow}
        onBlur={() => {
          setCaret(undefined);
          hideAt(undefined);
        }}
        onKeyDown={onKeyDown}
      />
    </>
  );
}
