import type { Growing, Task } from '../../slack/writers/view.js';
import { oneLine } from '../../ui/blocks.js';
import type { Pager } from '../../ui/markdown/pager.js';
import { stablePrefix } from '../../ui/markdown/stable.js';
import { isLive, type Reply } from './panel.js';
import { activityOf, phaseOf, shownPart, stopButton, undoWarning, type ReplyButtons } from './view.js';

/** Tool cards are reused in turn, because each counts against the message's blocks. */
const TOOL_CARDS = 5;
const TASK_STATUS = { running: 'in_progress', done: 'complete', failed: 'error' } as const;

function tasksOf(reply: Reply, isClosing: boolean): Task[] {
  const { tools, text } = reply.said;
  const title = text ? oneLine(reply.said.activity ?? 'Working on it', 120) : activityOf(reply);
  const cards = tools.map((tool, index): Task => ({
    type: 'task_update',
    id: `tool-${index % TOOL_CARDS}`,
    title: oneLine(tool.name, 50) || 'tool',
    // Slack turns a task that is unfinished at the end into an error.
    status: isClosing && tool.state === 'running' ? 'complete' : TASK_STATUS[tool.state],
  }));
  const warning = undoWarning(reply);
  return [
    ...(warning ? [{ type: 'task_update', id: 'undo', title: oneLine(warning, 250), status: 'error' } as const] : []),
    { type: 'task_update', id: 'arc', title, status: isClosing ? 'complete' : 'in_progress' },
    ...cards.slice(-TOOL_CARDS),
  ];
}

/** A reply as the writers see it while its turn runs. */
export function growingReply(reply: Reply, button: ReplyButtons, pager: Pager): Growing {
  return {
    isLive: () => isLive(reply),
    isQueued: () => phaseOf(reply) === 'queued',
    hasText: () => reply.said.text !== '',
    notifies: () => !!reply.alert,
    phase: () => `${phaseOf(reply)}${reply.noUndo ? ' without Undo' : ''}`,
    statusLine: () =>
      `${phaseOf(reply) === 'queued' ? 'is waiting for a free place' : 'is working'}${reply.noUndo ? ' without Undo' : ''}… (“@Arc stop” stops it)`,
    tasks: (isClosing) => tasksOf(reply, isClosing),
    controls: () => stopButton(button),
    streamedPage(page) {
      const pages = pager.pages(stablePrefix(shownPart(reply.said.text)));
      return pages.length > page + 1 ? undefined : (pages[page]?.open ?? '');
    },
  };
}
