import type { KnownBlock } from '@slack/types';
import { summaryMarkdown } from '../../studio/compare/summary.js';
import { appLink } from '../../ui/app-label.js';
import {
  actions,
  context,
  escape,
  literal,
  localTime,
  markup,
  plain,
  plural,
  section,
  type Message,
} from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import type { Pager } from '../../ui/markdown/pager.js';
import { pack } from '../../ui/pack.js';
import { hasArrived } from './findings.js';
import type { Arrival, Carried, Findings, SettingName, Verdict } from './spec.js';
import { nameOf, settingOf, titleIn, toSetNote } from './wording.js';

const MOST_SETTINGS = 10;

const VERDICTS: Record<Verdict, [sign: string, words: string]> = {
  arrived: ['✅', 'arrived'],
  differs: ['❌', 'still differs'],
  altered: ['❌', 'changed, but still differs'],
  masked: ['⚠️', 'now holds a mask in place of a secret. Undo this, or set the secret again'],
  doubled: ['⚠️', 'several resources have this name now'],
  unread: ['❔', 'could not be read'],
};

export function renderCarried(panel: Carried, button: Buttons<'check' | 'compare'>, pager: Pager): Message[] {
  const { from, to, changes, items, isStale } = panel;
  const lead = isStale ? '*Not sent*, because a draft has changed since:' : '*For Arc to carry over*';
  const head = `${lead} from ${appLink(from)} (\`+\`) to ${appLink(to)} (\`-\`). Stage settings are left out.`;
  const noteOn = ({ path }: { path: string }): string =>
    literal(
      toSetNote(
        panel,
        items.find((each) => each.path === path),
        2,
      ),
    );
  const pages = pager.pages(summaryMarkdown(changes, noteOn, titleIn(panel)));
  const next = isStale ? button('compare', 'Compare anew') : button('check', 'Check now');
  return pack(`${plural(items.length, 'difference')} for ${to.label}`, pages, actions(next), [section(markup(head))]);
}

function settingBlocks(title: string, settings: SettingName[]): KnownBlock[] {
  const lines = settings.slice(0, MOST_SETTINGS).map((each) => `• ${settingOf(each)}`);
  const rest = settings.length > lines.length ? [`And ${settings.length - lines.length} more.`] : [];
  return lines.length > 0 ? [section(plain([title, ...lines, ...rest].join('\n')))] : [];
}

function headOf({ to, findings }: Arrival): string {
  const { verdicts } = findings;
  if (verdicts.some(({ verdict }) => verdict === 'unread'))
    return `The draft of ${to.label} could not be read, so what arrived is not known.`;
  const arrived = verdicts.filter(({ verdict }) => verdict === 'arrived').length;
  return `${arrived} of ${plural(verdicts.length, 'difference')} arrived in the draft of ${to.label}.`;
}

export function arrivalMessage(arrival: Arrival): Message {
  const { from, to, at, findings } = arrival;
  const lines = findings.verdicts.map((each) => {
    const [sign, words] = VERDICTS[each.verdict];
    return `${sign} ${nameOf(each)}: ${each.action === 'Delete' && each.verdict === 'arrived' ? 'deleted' : words}`;
  });
  const owed = (state: Findings['owed'][number]['state']): SettingName[] =>
    findings.owed.filter((each) => each.state === state);
  const blocks = [
    section(markup(`*${escape(headOf(arrival))}*`)),
    ...[lines.slice(0, 15), lines.slice(15)].flatMap((part) =>
      part.length > 0 ? section(plain(part.join('\n'))) : [],
    ),
    ...settingBlocks(
      `⚠️ Stage settings of ${to.label} changed on the way, though Arc was told to leave them:`,
      findings.moved,
    ),
    ...settingBlocks(`⚠️ These have the value of ${from.label}. Check that ${to.label} should use it:`, owed('copied')),
    ...settingBlocks(`Somebody must set in ${to.label}:`, owed('unset')),
    ...settingBlocks(`These were left out, and have a value now. Check that it is right for ${to.label}:`, owed('set')),
    context(markup(`Read from the draft, ${localTime(at)}.`)),
  ];
  return { text: escape(headOf(arrival)), blocks };
}

export function renderArrival(arrival: Arrival, button: Buttons<'check' | 'compare'>): Message[] {
  const anew = hasArrived(arrival.findings) ? [] : [button('compare', 'Compare anew')];
  return pack(
    headOf(arrival),
    [],
    [...arrivalMessage(arrival).blocks, ...actions(button('check', 'Check again'), ...anew)],
  );
}
