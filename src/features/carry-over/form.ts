import type { KnownBlock, ModalView, PlainTextOption } from '@slack/types';
import { appTitle } from '../../ui/app-label.js';
import { context, escape, markup, plain, section } from '../../ui/blocks.js';
import { modal, type FormAddress } from '../../ui/forms.js';
import { LIMITS } from '../../ui/limits.js';
import { MOST_CHOSEN, type Comparison, type Item } from './spec.js';
import { nameOf, SIZE_LIMIT } from './wording.js';

const BOXES_IN_GROUP = 10;

interface Box {
  option: PlainTextOption;
  deletes: boolean;
  isTicked: boolean;
}

/** A box is ticked beforehand only if the comparison showed its diff, and never for a deletion. */
function boxOf({ changes }: Comparison, item: Item, index: number): Box {
  const deletes = item.action === 'Delete';
  const wasShown = changes.items.some(({ path, diff }) => path === item.path && diff !== undefined);
  const verb = { Create: 'Add', Update: 'Change', Delete: 'Delete' }[item.action];
  const option = {
    text: plain(`${verb}: ${nameOf(item)}`, LIMITS.optionChars),
    value: String(index),
    ...(!wasShown && !deletes && { description: plain('Its diff is in the file') }),
  };
  return { option, deletes, isTicked: wasShown && !deletes };
}

function groupsOf(label: string, boxes: Box[]): { label: string; boxes: Box[] }[] {
  return Array.from({ length: Math.ceil(boxes.length / BOXES_IN_GROUP) }, (_, index) => ({
    label: index > 0 ? `${label} (continued)` : label,
    boxes: boxes.slice(index * BOXES_IN_GROUP, (index + 1) * BOXES_IN_GROUP),
  }));
}

/** `channel` is where the thread would start. */
export function choiceForm(panel: Comparison, address: FormAddress, channel: string): ModalView {
  const { from, to, offered, totals } = panel;
  const all = offered.map((item, index) => boxOf(panel, item, index));
  const groups = [
    ...groupsOf(
      `Make ${to.label} like ${from.label}`,
      all.filter(({ deletes }) => !deletes),
    ),
    ...groupsOf(
      `Delete from ${to.label}`,
      all.filter(({ deletes }) => deletes),
    ),
  ];
  const inputs = groups.map(({ label, boxes }, index): KnownBlock => {
    const ticked = boxes.filter(({ isTicked }) => isTicked).map(({ option }) => option);
    return {
      type: 'input',
      block_id: `boxes_${index}`,
      optional: true,
      label: plain(label, LIMITS.inputLabelChars),
      element: {
        type: 'checkboxes',
        action_id: 'value',
        options: boxes.map(({ option }) => option),
        ...(ticked.length > 0 && { initial_options: ticked }),
      },
    };
  });
  const where = channel === address.channel ? 'here' : `in <#${channel}>`;
  const rest = totals.offered - offered.length;
  const later = rest > 0 ? ` Another ${rest} are offered once these have arrived.` : '';
  return modal(address, 'Carry over', [
    section(
      markup(
        `This asks Arc, in your name, to change the draft of ${escape(appTitle(to))}. It starts a thread ${where}, which shows what you tick to everybody there.`,
      ),
    ),
    ...inputs,
    context(plain(`One request takes ${MOST_CHOSEN} differences and ${SIZE_LIMIT}.${later}`)),
  ]);
}
