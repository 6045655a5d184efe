import type { Mail } from './mail.js';

// A button or a form carries only a reference to its panel. In the panel's own thread that is the panel's id, whose
// first half names the thread. Anywhere else the lane's name stands before it.

/** The name of every form whose answers go to a panel. */
export const PANEL_FORM = 'arc_answer';

const IN_THREAD = /^(\d+\.\d+)\/[\w-]+$/;
const IN_ANY_LANE = /^(\w+:[^|\s]+)\|([^|\s]+)$/;

export function valueFor(lane: string, panelId: string): string {
  return `${lane}|${panelId}`;
}

/** Undefined if the value is none of ours. */
export function parseValue(mail: Mail, channel: string, value: string): { lane: string; panelId: string } | undefined {
  const [, lane, panelId] = IN_ANY_LANE.exec(value) ?? [];
  if (lane && panelId) return { lane, panelId };
  const root = IN_THREAD.exec(value)?.[1];
  return root && channel ? { lane: mail.lane({ kind: 'thread', channel, id: root }), panelId: value } : undefined;
}
