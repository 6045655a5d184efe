import type { z } from 'zod';
import { threadPanel } from '../../conversation/feature.js';
import { isPublic } from '../../conversation/sharing/shared.js';
import type { Thread } from '../../conversation/thread.js';
import { lastSegment } from '../../google/names.js';
import { sendTidings } from '../../runtime/tidings.js';
import type { alarmNews } from '../../studio/news.js';
import { MRKDWN } from '../../studio/wording.js';
import { editorNames } from '../../ui/answers.js';
import { appLink, appTitle } from '../../ui/app-label.js';
import {
  actions,
  context,
  link,
  markup,
  notification,
  oneLine,
  plain,
  section,
  type Message,
} from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import { ROLLBACKS, type Alarm } from './spec.js';
import { noteMoved, rollingBack } from './start.js';

function alarmSentence({ isSure, action, name, move, asker, app }: Alarm): string {
  const verb = move ? 'moved' : ({ Create: 'created', Delete: 'deleted' }[action] ?? 'changed');
  const hears = move ? ` Its callers now hear ${move.title}.` : '';
  return `🚨 Arc ${isSure ? 'has' : 'may have'} ${verb} the deployment “${oneLine(name, 80)}” of ${appTitle(app)} during ${asker.name}’s turn, with no approved release.${hears}`;
}

function render(alarm: Alarm, button: Buttons<'rollback'>, isCopy = false): Message[] {
  const { app, action, rolledBackBy } = alarm;
  const mentions = `${editorNames(alarm.editors)} `;
  const where = alarm.link ? link(alarm.link, 'The thread') : 'In a private conversation';
  const mayGoBack = action === 'Update' && rolledBackBy === undefined;
  const blocks = [
    section(markup(mentions + MRKDWN.text(alarmSentence(alarm)))),
    context(
      markup(appLink(app)),
      ...(isCopy ? [markup(where)] : []),
      ...(rolledBackBy === undefined ? [] : [plain(`Rolled back by ${rolledBackBy}`)]),
      ...(action === 'Update' ? [] : [plain('Only the console can take this back')]),
    ),
    ...actions(...(mayGoBack ? [button('rollback', 'Roll back', { style: 'danger' })] : [])),
  ];
  return [{ text: mentions + notification(alarmSentence(alarm)), blocks }];
}

export const alarmKind = threadPanel({
  render: (alarm: Alarm, button: Buttons<'rollback'>) => render(alarm, button),
  renderCopy: (alarm, button) => render(alarm, button, true),
  keepsButton: () => true,
  used(thread, alarm, { verb, by }) {
    if (verb === 'rollback') thread.part(ROLLBACKS).update(alarm, { rolledBackBy: by.name });
  },
  buttons: {
    rollback: (thread, { path, move }, { visitor, button }) =>
      rollingBack(thread, visitor, { deployment: lastSegment(path), released: move?.to, from: button }),
  },
});

/** Editors may have no way into the thread, so it also goes to the approvals channel, and from a private one to their DMs. */
export async function raiseAlarm(thread: Thread, { principal, ...news }: z.output<typeof alarmNews>): Promise<void> {
  if (!thread.isOpened) return;
  const { show, services } = thread.part(ROLLBACKS);
  const { name: app, shortName = '', approvals } = services.policy.app(thread.link.app);
  const { channel } = thread.place;
  const [isOpenToAll, editors] = await Promise.all([isPublic(thread), services.policy.presentEditors(app)]);
  const alarm: Alarm = {
    ...news,
    type: 'alarm',
    id: thread.newPanelId(),
    app: thread.labelOf(app, principal),
    editors,
    link: isOpenToAll ? services.chat.permalink(channel, thread.root) : undefined,
  };
  const deployment = lastSegment(news.path);
  if (!isOpenToAll) {
    const text = `${alarmSentence(alarm)} To go back: /arc rollback ${shortName} ${deployment}`;
    await thread.persist(() => sendTidings(services.mail, text, { apps: [app] }));
  }
  if (approvals && approvals !== channel) thread.copies.start(alarm.id, approvals);
  show(alarm);
  if (news.action === 'Update') noteMoved(thread, deployment);
}
