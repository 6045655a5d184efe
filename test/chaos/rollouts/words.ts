import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Violation } from '../check.js';
import type { Stage } from '../stage.js';
import { CALLERS_WORD } from './calls.js';

/** Searches every call to Slack, and every byte in the run's folder, which holds the logs and the store's files. */
export function* findCallersWords({ slack, google }: Stage, folder: string): Generator<Violation> {
  const kind = "callers' words kept or shown";
  for (const { method, args } of slack.calls)
    if (JSON.stringify(args).includes(CALLERS_WORD))
      yield { kind, detail: `in a ${method} to ${String(args.channel)}` };
  const read = google.calls.filter(({ method, httpStatus }) => method === 'conversations.get' && httpStatus === 200);
  const ids = read.slice(-50).map(({ name }) => name.split('/').at(-1)!);
  let isStoreLegible = ids.length === 0;
  for (const file of readdirSync(folder, { recursive: true, withFileTypes: true }).filter((it) => it.isFile())) {
    const bytes = readFileSync(join(file.parentPath, file.name));
    if (bytes.includes(CALLERS_WORD)) yield { kind, detail: `in ${file.name}` };
    isStoreLegible ||= !file.name.endsWith('.log') && ids.some((id) => bytes.includes(id));
  }
  if (!isStoreLegible) yield { kind, detail: 'the search is blind: no file of the store names a call that was read' };
}
