import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { turnsOf, type Violation } from './check.js';
import { trimmings } from './reading.js';
import type { ScriptedArc } from './scripted-arc.js';
import type { Stage } from './stage.js';

/** Writes, for each thread with a violation, what it shows and every call that concerned it. */
export function keepEvidence(
  { slack, google }: Stage,
  arc: ScriptedArc,
  violations: Violation[],
  folder: string,
): void {
  for (const conversation of new Set(violations.flatMap((violation) => violation.conversation ?? []))) {
    const messages = slack.thread(conversation.root);
    const turns = turnsOf(arc, conversation);
    const ofThread = slack.calls.filter(({ args }) => JSON.stringify(args).includes(conversation.root.ts));
    const stamps = new Set([...messages, ...ofThread.map(({ args }) => args)].flatMap(({ ts }) => ts ?? []));
    const calls = [
      ...[...new Set([...ofThread, ...slack.calls.filter(({ args }) => stamps.has(args.ts))])].map(
        ({ at, method, outcome, args }) => {
          const marks = JSON.stringify(args).match(/arc:[\w:-]+|Answer \d+|Worked for|processing|active/g);
          return [at, method, outcome, args.ts, ...new Set(marks)];
        },
      ),
      ...google.calls
        .filter(({ name }) => name === turns[0]?.record.session)
        .map(({ atMs, method, httpStatus, body }) => [atMs, method, httpStatus, JSON.stringify(body)?.slice(0, 80)]),
    ];
    const evidence = {
      conversation,
      calls: calls.map(([at, ...rest]) => [new Date(Number(at)).toISOString(), ...rest].join(' ')).toSorted(),
      slack: messages.map((message) => ({ ts: message.ts, markdown: message.markdown, rest: trimmings(message) })),
      arc: turns.map(({ record: { text, outcome } }) => ({ outcome, text })),
    };
    writeFileSync(join(folder, `${conversation.name}.json`), JSON.stringify(evidence, null, 1));
  }
}
