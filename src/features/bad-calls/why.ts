import type { Desk } from '../../conversation/desk.js';
import { threadEntry } from '../../conversation/entries.js';
import type { Answer, Visitor } from '../../runtime/action.js';
import { textContent } from '../../slack/events/content.js';
import { callCount, troubleText } from '../../studio/calls/basis.js';
import { appRemoved, STALE } from '../../ui/answers.js';
import { appTitle } from '../../ui/app-label.js';
import { escape } from '../../ui/blocks.js';
import { ensureMay } from './ensure.js';
import { showPrivately } from './show.js';
import { BAD_CALLS, type List, type Row } from './spec.js';
import { callUrl } from './view.js';

function questionOf({ troubles, calls }: Row): string {
  const which = calls.length > 1 ? 'these calls' : 'this call';
  if (troubles.length === 0) return `What happened in ${which}, and did anything go wrong? Change nothing yet.`;
  return `Why did ${which} go wrong? ${troubles.map(troubleText).join('. ')}. Find the cause, and say what would fix it. Change nothing yet.`;
}

/** Starts a thread on the channel's app. That thread reads the calls, and checks the presser again. */
export async function askWhy(desk: Desk, list: List, index: number, visitor: Visitor): Promise<Answer> {
  const { settings, chat } = desk.part(BAD_CALLS).services;
  const { findings } = list;
  const row = findings?.rows[index];
  if (!findings || !row) return STALE;
  const { id: user, name, cause, app } = visitor;
  if (!settings.apps.includes(app.name)) return appRemoved(app.name, 'channel');
  await ensureMay(desk, visitor, 'ask');

  const calls = `${callCount(row.calls.length)} of ${appTitle(list.app)}`;
  const [worst] = row.troubles;
  const title = worst ? `why ${calls} went wrong. ${troubleText(worst)}` : `about ${calls}`;
  // The same calls make the same key, so a second press starts no second thread.
  const root = await desk.announce(`why:${row.calls.map(({ id }) => id).join()}`, `📞 ${name} asked ${title}`);
  const links = row.calls.map(({ id }) => `<${escape(callUrl(list.app.name, id))}>`);
  await desk.handOver(root, threadEntry, {
    kind: 'ask',
    user,
    channel: cause.channel,
    receivedAt: cause.at,
    app: app.name,
    content: textContent([escape(questionOf(row)), ...links].join('\n')),
  });
  // The whole list may have taken this one's place meanwhile.
  if (list.isReading) return undefined;
  const rows = findings.rows.with(index, { ...row, threadUrl: chat.permalink(cause.channel, root) });
  return showPrivately(desk, { ...list, findings: { ...findings, rows } }, visitor);
}
