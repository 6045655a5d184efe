import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Violation } from './check.js';

interface Sabotage {
  /** What the check must then find. */
  shows: Violation['kind'];
  file: string;
  edits: [from: string, to: string][];
}

export const SABOTAGES: Record<string, Sabotage> = {
  // A request whose answer was lost is sent again.
  'sent-twice': {
    shows: 'requests sent twice',
    file: 'threads/turns/session.js',
    edits: [
      ["error.outcome === 'unknown'", 'false'],
      ["error.outcome === 'unsent'", "error.outcome !== 'refused'"],
    ],
  },
  // A snapshot does not replace the text.
  'differing-replies': {
    shows: 'replies that differ',
    file: 'turn/fold.js',
    edits: [['cursor: event.resolved', 'cursor: event.resolved, text: turn.text || foldAll(event.events).text']],
  },
  // A restart forgets the requests that wait.
  'lost-messages': {
    shows: 'accepted messages without an outcome',
    file: 'threads/worker.js',
    edits: [['thread.display.resume();', 'thread.display.resume(); thread.record.queue = [];']],
  },
  // What came by the stream is not noted, so it comes from the session again.
  'doubled-files': {
    shows: 'files doubled or missing',
    file: 'threads/deliveries.js',
    edits: [['record.artifacts.push(id, uri ?? name)', 'void 0']],
  },
  // A restart forgets which messages it has posted.
  'stranded-stop': {
    shows: 'stranded Stop buttons',
    file: 'slack/out/display.js',
    edits: [['slot.hash = undefined;', 'posting.slots = [], posting.createdAt = Date.now() * 2;']],
  },
};

/** Breaks a copy of the build, which lasts as long as this process. Returns its command. */
export function sabotagedCopy(root: string, { file, edits }: Sabotage): string {
  const copy = mkdtempSync(join(tmpdir(), 'arc-slack-sabotage-'));
  process.once('exit', () => rmSync(copy, { recursive: true }));
  for (const name of ['dist', 'package.json']) cpSync(join(root, name), join(copy, name), { recursive: true });
  symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'));
  const path = join(copy, 'dist', file);
  let code = readFileSync(path, 'utf8');
  for (const [from, to] of edits) {
    if (!code.includes(from)) throw new Error(`The sabotage is out of date: ${file} no longer holds ${from}`);
    code = code.replaceAll(from, to);
  }
  writeFileSync(path, code);
  return join(copy, 'dist', 'cli.js');
}
