import type { Desk } from '../../conversation/desk.js';
import { deskPanel } from '../../conversation/feature.js';
import { showForm } from '../../conversation/form.js';
import type { Action, Answer, Cause } from '../../runtime/action.js';
import { MOST_ENTRIES, readAccount, type Account } from '../../studio/journal/account.js';
import type { Period } from '../../studio/journal/coverage.js';
import { hasJournal } from '../../studio/journal/entry.js';
import { JOURNAL_DAYS } from '../../studio/journal/pages.js';
import { askToGlance } from '../../studio/owner/glance.js';
import { say, STALE } from '../../ui/answers.js';
import { appLink, appTitle } from '../../ui/app-label.js';
import { actions, context, markup, notification, plain, plural, section, type Message } from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import { modal, wordsInput } from '../../ui/forms.js';
import { sendPrivateFile } from '../files/index.js';
import { appOf, UNREADABLE } from './command.js';
import { accountCsv, holeSentence } from './csv.js';
import type { ExportPanel } from './panel.js';
import { daysOf, parsePeriod, PERIODS } from './period.js';

const MOST_HOLES_TOLD = 5;
const NOT_PRODUCTION =
  'This is not a production app, so the bot keeps no journal of it. The file has its changes but no decisions, and names askers and approvers for 60 days at most.';

function wholeness({ holes }: Account): string[] {
  if (holes.length === 0) return ['The record is whole for this period.'];
  const told = holes.slice(0, MOST_HOLES_TOLD).map((hole) => `• ${holeSentence(hole)}`);
  const rest = holes.length > told.length ? ['The file lists more gaps at its top.'] : [];
  return ['The record is whole except for:', ...told, ...rest];
}

async function sendExport(desk: Desk, { app: label }: ExportPanel, period: Period, cause: Cause): Promise<Answer> {
  const app = appOf(desk, label.name, cause);
  const user = cause.by.id;
  const account = await readAccount(app, period);
  if (!account) return say(`That period holds over ${MOST_ENTRIES.toLocaleString('en')} rows. Export it in parts.`);
  // What only this export has read would otherwise stay out of the journal.
  if (hasJournal(desk, app.name)) await askToGlance(app, Number.MAX_SAFE_INTEGER);
  const text = await accountCsv(app, account, user);
  const [first, last] = daysOf(period, Date.now());
  const rows = account.lines.length;
  const intro = [
    `Changes to ${appTitle(label)}, ${first} to ${last} (UTC): ${plural(rows, 'row')}.`,
    ...wholeness(account),
  ];
  const [from, until] = [new Date(period.from).toISOString(), new Date(period.until).toISOString()];
  const outcome = account.holes.length > 0 ? 'with gaps' : 'whole';
  desk.audit({ kind: 'export', user, app: app.name, outcome, period: { from, until }, rows });
  const name = `Changes to ${label.label}, ${first} to ${last}.csv`;
  const times = account.holes.flatMap((hole) => [hole.from, hole.until]);
  return sendPrivateFile(desk, user, { name, text, intro: intro.join('\n'), times });
}

/** Every step of an export is for the app's editors. */
export function exporting({ app }: Pick<ExportPanel, 'app'>, run: Action['run']): Action {
  return { may: 'edit', app: app.name, ifRefused: UNREADABLE, run };
}

function render({ app }: ExportPanel, button: Buttons<'period' | 'dates'>): Message[] {
  const about = app.production ? `The bot keeps ${JOURNAL_DAYS} days.` : NOT_PRODUCTION;
  const blocks = [
    section(markup(`*Export* the changes to ${appLink(app)}. For which period?`)),
    ...actions(...PERIODS.map(({ label }, index) => button('period', label, { index })), button('dates', 'Dates…')),
    context(plain(`A CSV comes to your DM. Days are in UTC, and quarters are calendar quarters. ${about}`)),
  ];
  return [{ text: notification(`Export the changes to ${appTitle(app)}`), blocks }];
}

const DATES = [
  wordsInput(0, 'From', true),
  wordsInput(1, 'To', true),
  context(plain('Such as 2026-07-01, 1 July 2026 or Q3 2026, in UTC. Both days count. Without To, it runs to today.')),
];

/** Asks an editor for a period, and sends them its CSV. */
export const exportKind = deskPanel({
  render,
  opensForm: (_, verb) => verb === 'dates',
  buttons: {
    period: (desk, panel, { visitor, index = 0 }) =>
      exporting(panel, () => {
        const period = PERIODS[index]?.at(Date.now());
        return period ? sendExport(desk, panel, period, visitor.cause) : STALE;
      }),
    dates: (desk, panel, { triggerId, form }) =>
      exporting(panel, () =>
        showForm(desk, triggerId, modal(form, 'Export', DATES), { without: 'Choose a period that covers those days.' }),
      ),
  },
  form: (desk, panel, [first, last], visitor) =>
    exporting(panel, () => {
      const period = parsePeriod(first?.words ?? '', last?.words ?? '', Date.now());
      return typeof period === 'string' ? say(period) : sendExport(desk, panel, period, visitor.cause);
    }),
});
