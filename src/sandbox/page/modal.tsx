import type { ReactNode } from 'react';
import type { PageView } from '../demo/protocol.js';
import { Blocks } from './blocks.js';
import { Dialog } from './dialog.js';
import { usePage } from './page-context.js';

export function Modal({ view }: { view: PageView }): ReactNode {
  const { act } = usePage();
  const close = (): void => void act({ type: 'close' });
  const submit = (data: FormData): void => {
    const names = view.blocks.flatMap((block) => (block.type === 'input' ? [block.block_id ?? ''] : []));
    const values = Object.fromEntries(names.map((name) => [name, data.getAll(name).filter(Boolean) as string[]]));
    void act({ type: 'submit', values });
  };
  return (
    <Dialog title={view.title} onClose={close}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          submit(new FormData(event.currentTarget));
        }}
      >
        <div className="dialog-body">
          <Blocks blocks={view.blocks} on="modal" errors={view.errors} />
        </div>
        <footer>
          <button type="button" className="button" onClick={close}>
            {view.close ?? 'Cancel'}
          </button>
          {view.submit && (
            <button type="submit" className="button primary">
              {view.submit}
            </button>
          )}
        </footer>
      </form>
    </Dialog>
  );
}
