import type { ReactNode } from 'react';
import type { Block } from '../slack/types.js';
import { Control, type Surface } from './control.js';
import { Input } from './input.js';
import { Markdown } from './markdown.js';
import { SlackBlock, SlackText, wordsOf } from './slack-block.js';

interface Props {
  on: Surface;
  errors?: Record<string, string>;
}

function Texts({ texts = [] }: { texts: Block[] | undefined }): ReactNode {
  return texts.map((text, index) => <SlackText key={index} text={text} />);
}

/** The library has no callbacks and draws fences without a language as inline code, so those parts are our own. */
function OneBlock({ block, on, errors }: Props & { block: Block }): ReactNode {
  const blockId = block.block_id ?? '';
  const accessory = block.accessory as Block | undefined;
  if (block.type === 'markdown') return <Markdown source={wordsOf(block)} />;
  if (block.type === 'input') return <Input block={block} error={errors?.[blockId]} />;
  if (block.type === 'actions') {
    return (
      <div className="actions">
        {block.elements?.map((element) => (
          <Control key={element.action_id} element={element} blockId={blockId} on={on} />
        ))}
      </div>
    );
  }
  if (block.type === 'context')
    return (
      <div className="context">
        <Texts texts={block.elements} />
      </div>
    );
  if (block.type !== 'section') return <SlackBlock block={block} />;
  return (
    <div className="section">
      <div>
        {block.text && <SlackText text={block.text as Block} />}
        <div className="fields">
          <Texts texts={block.fields as Block[] | undefined} />
        </div>
      </div>
      {accessory?.action_id && <Control element={accessory} blockId={blockId} on={on} />}
    </div>
  );
}

export function Blocks({ blocks, ...props }: Props & { blocks: Block[] }): ReactNode {
  // Keyed by place within the type: ids change with every edit, and a button must outlive an edit in mid-click.
  const counts = new Map<string | undefined, number>();
  return (
    <div className="blocks">
      {blocks.map((block) => {
        counts.set(block.type, (counts.get(block.type) ?? 0) + 1);
        return <OneBlock key={`${block.type}${counts.get(block.type)}`} block={block} {...props} />;
      })}
    </div>
  );
}
