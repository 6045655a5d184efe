import type { Notice } from '../runtime/panels.js';
import type { Content } from '../slack/events/content.js';
import type { Panel } from '../slack/writers/view.js';
import { labelOf, QUOTES, type Quote } from './quotes.js';
import { endingOf } from './reply/machine.js';
import type { Reply } from './reply/panel.js';
import { renewRecap } from './retold.js';
import type { ThreadLane } from './thread-lane.js';
import { titleFrom } from './typed-text.js';

// All that the bot shows of a message follows its edits and its deletion. Without `content`, it has been deleted.

/** `isSent`: Arc may have had the message as it was. */
function retitle(thread: ThreadLane, ts: string, content: Content | undefined, isSent: boolean): void {
  const { memory } = thread.record;
  if ((memory.titleTs ?? thread.root) !== ts || memory.titledBy === 'person') return;
  // The title of a question from a form, or of a resumed session, is not made from the thread's first message.
  if (content && (!memory.titleTs || !thread.record.talk.addressed.includes(ts))) return;
  memory.title = content && titleFrom(thread, content.text);
  // Arc's title is made from the words that it had, and may repeat them.
  if (isSent || !content) memory.titledBy = 'nobody';
}

/** Two messages may read the same, so only the first mention changes. */
function swapIn(sentences: string[], old: string, fresh: string): boolean {
  const at = sentences.findIndex((sentence) => sentence.includes(old));
  if (at >= 0) sentences[at] = sentences[at]?.replace(old, () => fresh) ?? '';
  return at >= 0;
}

function relabel(thread: ThreadLane, panel: Panel, label: NonNullable<Quote['label']>, content?: Content): void {
  const { update } = thread.panels.forFeatures;
  const old = label.text;
  label.text = labelOf(thread, content, label.by);
  if (label.text === old) return;
  if (panel.type === 'notice') {
    update(panel, { text: (panel as Notice).text.replace(old, () => label.text) });
    return;
  }
  const { status, notes } = panel as Reply;
  const ending = endingOf(status);
  const lists = [ending?.kind === 'stopped' ? ending.stop.dropped : [], notes];
  if (lists.some((list) => swapIn(list, old, label.text))) update(panel, {});
}

export async function requote(
  thread: ThreadLane,
  ts: string,
  content: Content | undefined,
  isSent: boolean,
): Promise<void> {
  const { state } = thread.part(QUOTES);
  retitle(thread, ts, content, isSent);
  const quotes = state.all.filter((each) => each.ts === ts);
  const ids = [...new Set(quotes.map(({ panelId }) => panelId))];
  const panels = (await Promise.all(ids.map((id) => thread.panels.find(id)))).filter((each) => each !== undefined);
  for (const { panelId, label } of quotes) {
    const panel = panels.find(({ id }) => id === panelId);
    if (panel && label) relabel(thread, panel, label, content);
  }
  for (const hooks of thread.registry.hooks) hooks.messageRevised?.(thread, { ts, content, panels });
  if (!content) state.all = state.all.filter((each) => each.ts !== ts);
  await renewRecap(thread);
}
