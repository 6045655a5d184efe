import { figure } from '../../studio/calls/basis.js';
import type { Named } from '../../studio/compare/stages.js';
import { listOf } from '../../studio/wording.js';
import { oneLine } from '../../ui/blocks.js';
import { MOST_CHARS, type Item, type Labels, type Obstacle, type SettingName } from './spec.js';

export const SIZE_LIMIT = `${figure(MOST_CHARS)} characters`;

export const OBSTACLES: Record<Obstacle, string> = {
  secret: 'it adds a line with what looks like a secret',
  ambiguous: 'it refers to a name that several resources have',
  long: `its diff has over ${SIZE_LIMIT}`,
};

/** "Agent “Front Desk”" */
export function nameOf({ type, name }: Named): string {
  return type === 'App' ? 'App settings' : `${type} “${oneLine(name, 80)}”`;
}

export function namesOf(resources: Named[]): string {
  return listOf(resources.map(nameOf));
}

export function settingOf(setting: SettingName): string {
  return `${nameOf(setting)}: ${oneLine(setting.field, 120)}`;
}

export function titleIn({ from, to }: Labels): (difference: Named & { action: string }) => string {
  return (difference) => {
    if (difference.action === 'Create') return `${nameOf(difference)} is only in ${from.label}`;
    if (difference.action === 'Delete')
      return `${nameOf(difference)} is only in ${to.label}: carrying this over deletes it`;
    return nameOf(difference);
  };
}

export function toSetNote({ to }: Labels, item: Pick<Item, 'toSet'> | undefined, most?: number): string {
  const fields = (item?.toSet ?? []).map((field) => oneLine(field, 120));
  return fields.length > 0 ? `Somebody must then set in ${to.label}: ${listOf(fields, 'conjunction', most)}.` : '';
}

export function staleSentence(stale: Named[]): string {
  return `${namesOf(stale)} changed after the comparison, so nothing was sent to Arc.`;
}
