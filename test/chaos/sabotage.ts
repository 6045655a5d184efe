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
    file: 'studio/gate/gate.js',
    edits: [["isAt('left') && !wasRefused", 'false']],
  },
  // The gate does not look for a freeze.
  'ignored-freeze': {
    shows: 'writes during a freeze',
    file: 'studio/gate/check.js',
    edits: [['freezeFor(lane, write, !moment.go),', 'undefined,']],
  },
  // An editor can approve their own words.
  'own-approval': {
    shows: 'forbidden approvals',
    file: 'access/two-editors.js',
    edits: [['if (!production)', 'if (true)']],
  },
  // An approval deploys the draft as it is then, and says that it released what was approved.
  'later-draft': {
    shows: 'moves that nobody approved',
    file: 'features/releases/write.js',
    edits: [
      [
        'const { claims, served } = record.deployments;',
        `const { claims, served } = record.deployments;
        const { saveDraft } = await import('./saving.js');
        version.id = job.plan.version.id = (await saveDraft(app, { displayName: 'Later', description: '' })).id;`,
      ],
    ],
  },
  // Any editor's press releases, be it the asker's or an author's.
  'one-editor': {
    shows: 'moves without the needed editors',
    file: 'access/two-editors.js',
    edits: [['[...new Set([asker, ...authors])]', '[]']],
  },
  // Of two approvals, the one for the larger share counts.
  'larger-share': {
    shows: 'shares larger than approved',
    file: 'features/releases/spec.js',
    edits: [['Math.min(EVERYBODY, ...approvals', 'Math.max(0, ...approvals']],
  },
  // Widen and Finish overwrite whatever split they find.
  'unseen-split': {
    shows: 'moves that nobody approved',
    file: 'features/releases/rollout/step.js',
    edits: [['found && areSame(servedBy(found), seen)', 'found']],
  },
  // Each look counts a rollout's calls from the beginning, on top of what it has.
  'counted-twice': {
    shows: 'shares or counts told wrongly',
    file: 'features/releases/rollout/counts.js',
    edits: [['Math.max(from, newestAt ?? from)', 'from']],
  },
  // The next look that finds a version worse says so again.
  'repeated-alarm': {
    shows: 'alarms doubled or missing',
    file: 'features/releases/rollout/news.js',
    edits: [['rollout.told.includes(kind)', 'rollout.told.length > 1']],
  },
  // No counts are enough for a verdict.
  'never-worse': {
    shows: 'alarms doubled or missing',
    file: 'features/releases/rollout/verdict.js',
    edits: [['ODDS.length < ENOUGH', 'ODDS.length < Infinity']],
  },
  // What is remembered of a call holds its first sentence.
  'kept-words': {
    shows: "callers' words kept or shown",
    file: 'studio/calls/memory.js',
    edits: [['at: call.at }', 'at: call.at, id: JSON.stringify(conversation.turns[0].messages[0]) }']],
  },
  // With --personal: a process goes on under the first person's credential that it has used.
  'borrowed-token': {
    shows: 'calls under the wrong token',
    file: 'google/accounts.js',
    edits: [['this.#clients.get(key) ??', '[...this.#clients.values()][0] ??']],
  },
  // A snapshot does not replace the text.
  'differing-replies': {
    shows: 'replies that differ',
    file: 'conversation/fold/fold.js',
    edits: [['cursor: event.resolved', 'cursor: event.resolved, text: turn.text || foldAll(event.events).text']],
  },
  // A restart forgets the requests that wait.
  'lost-messages': {
    shows: 'accepted messages without an outcome',
    file: 'runtime/lane-kind.js',
    edits: [['lane.panels.display.resume();', 'lane.panels.display.resume(); record.queue = [];']],
  },
  // What came by the stream is not noted, so it comes from the session again.
  'doubled-files': {
    shows: 'files doubled or missing',
    file: 'features/files/artifacts.js',
    edits: [['files.artifacts.push(id, uri ?? name)', 'void 0']],
  },
  // A restart forgets which messages it has posted.
  'stranded-stop': {
    shows: 'stranded Stop buttons',
    file: 'slack/writers/display.js',
    edits: [['slot.hash = undefined;', 'posting.slots = [], posting.createdAt = Date.now() * 2;']],
  },
  // A write that Slack does not take within a few tries is given up.
  impatient: {
    shows: 'accepted messages without an outcome',
    file: 'slack/outage.js',
    edits: [['lastedMs > this.longestMs', 'this.failures > 5']],
  },
  // A waiting request outlives its message.
  'deleted-requests': {
    shows: 'withdrawn requests that ran',
    file: 'conversation/revisions.js',
    edits: [['dropWaiting(thread, isMeant);', '']],
  },
  // A reply to a deleted message is left where Slack put it.
  'stray-posts': {
    shows: 'posts outside their thread',
    file: 'slack/writers/messages.js',
    edits: [['this.posting.leftovers.push(answer.ts);', '']],
  },
  // Arc works on after the bot has been removed from the channel.
  'works-unseen': {
    shows: 'accepted messages without an outcome',
    file: 'conversation/shut-out.js',
    edits: [['if (isRunning) {', 'if (false) {']],
  },
  // What the first read of the changelog after a failed one brings is passed over.
  'lost-changes': {
    shows: 'changes not accounted for once',
    file: 'studio/owner/intake.js',
    edits: [
      ['...changes.map(', '...(owner.record.look.failures + owner.record.backlog.failures > 0 ? [] : changes).map('],
    ],
  },
  // A restart forgets which changes a feed has reported.
  'repeated-feed': {
    shows: 'feed items doubled or missing',
    file: 'runtime/lane-kind.js',
    edits: [
      [
        'lane.panels.display.resume();',
        'lane.panels.display.resume(); if (record.watchers && process.uptime() < 15) record.changes.told = [];',
      ],
    ],
  },
  // A colleague's edit counts as Arc's.
  'wrong-names': {
    shows: 'changes under the wrong name',
    file: 'studio/ledger/attribution.js',
    edits: [['? judgeOurs : judgeStranger', '? judgeOurs : judgeOurs']],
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
