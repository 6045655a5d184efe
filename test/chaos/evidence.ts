import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { answersTo } from './answers.js';
import { turnsOf, type Violation } from './check.js';
import { APPROVALS } from './copies.js';
import { FEED_CHANNELS } from './feed.js';
import { isProduction, TEAM, TEAM_APPROVALS } from './production/team.js';
import { trimmings } from './reading.js';
import { describe, movesOf } from './releases/truth.js';
import { stepsOf } from './rollouts/shown.js';
import type { ScriptedArc } from './scripted-arc.js';
import type { Stage } from './stage.js';

/** Each row begins with its time. */
function inOrder(rows: unknown[][], diary: string[]): string[] {
  return rows
    .map(([at, ...rest]) => [new Date(Number(at)).toISOString(), ...rest].join(' '))
    .concat(diary)
    .toSorted();
}

/** Writes what each thread with a violation shows and every call that concerned it, and the production app's story. */
export function keepEvidence(stage: Stage, arc: ScriptedArc, violations: Violation[], folder: string): void {
  const { slack, google, diary, announcements, releases } = stage;
  const { app } = stage.production;
  const findings = violations.map(({ kind, detail, conversation }) => `${conversation?.name}: ${kind}: ${detail}`);
  const changes = [...google.apps.values()].flatMap(({ displayName, history }) =>
    history.map(({ entry, cause }) => {
      const by = cause.kind === 'turn' ? arc.played.find(({ record }) => record === cause.turn)?.key : cause.kind;
      return `${entry.createTime} ${displayName} ${entry.sequenceNumber} ${entry.resource.split('/').at(-1)} by ${by}`;
    }),
  );
  const seen = [APPROVALS, TEAM_APPROVALS, ...FEED_CHANNELS].flatMap((id) =>
    slack.history(id).map((it) => `${id} ${it.ts} ${JSON.stringify([it.fallback, it.text])}`),
  );
  writeFileSync(join(folder, 'run.txt'), [...diary, ...findings, ...changes, ...seen, ''].join('\n'));
  const production = [
    ...announcements.map(({ atMs, channel, isToChannel, text }) => [
      atMs,
      isToChannel ? channel : 'aside',
      JSON.stringify(text),
    ]),
    ...google.calls
      .filter(({ name }) => isProduction(name))
      .map(({ atMs, method, httpStatus, caller, body }) => [
        atMs,
        method,
        httpStatus,
        caller,
        JSON.stringify(body)?.slice(0, 120),
      ]),
  ];
  writeFileSync(join(folder, 'production.txt'), [...inOrder(production, diary), ''].join('\n'));
  const moves = [
    ...movesOf(app).map((move) => [move.atMs, move.isBots ? 'BOT' : 'OTHER', describe(app, move)]),
    ...releases.offers.flatMap(({ root, showings }) =>
      showings.map(({ atMs, isCopy, message }) => [
        atMs,
        root,
        isCopy ? 'copy' : 'original',
        message.ts,
        JSON.stringify(message.text),
      ]),
    ),
    ...releases.offers.flatMap((offer) =>
      stepsOf(stage, offer).map(({ ts, text }) => [Number(ts) * 1000, offer.root, 'step', JSON.stringify(text)]),
    ),
    ...TEAM.flatMap((user) => answersTo(slack, user)).map(({ ts, onlyFor, text }) => [
      Number(ts) * 1000,
      'to',
      onlyFor,
      JSON.stringify(text),
    ]),
  ];
  writeFileSync(join(folder, 'releases.txt'), [...inOrder(moves, diary), ''].join('\n'));
  for (const conversation of new Set(violations.flatMap((violation) => violation.conversation ?? []))) {
    const messages = slack.thread(conversation.root);
    const turns = turnsOf(arc, conversation);
    const ofThread = slack.calls.filter(({ args }) => JSON.stringify(args).includes(conversation.root.ts));
    const stamps = new Set([...messages, ...ofThread.map(({ args }) => args)].flatMap(({ ts }) => ts ?? []));
    const calls = [
      ...[...new Set([...ofThread, ...slack.calls.filter(({ args }) => stamps.has(args.ts))])].map(
        ({ at, method, outcome, args }) => {
          const marks = JSON.stringify(args).match(/arc:[\w:-]+|Answer \d+|processing|active/g);
          return [at, method, outcome, args.ts, ...new Set(marks)];
        },
      ),
      ...google.calls
        .filter(({ name }) => name === turns[0]?.record.session)
        .map(({ atMs, method, httpStatus, body }) => [atMs, method, httpStatus, JSON.stringify(body)?.slice(0, 80)]),
    ];
    const evidence = {
      conversation: { ...conversation, repeats: [...conversation.repeats] },
      calls: inOrder(calls, diary),
      slack: messages.map((message) => ({ ts: message.ts, markdown: message.markdown, rest: trimmings(message) })),
      hints: slack
        .ephemerals()
        .flatMap(({ ts, threadTs, text }) => (threadTs === conversation.root.ts ? `${ts} ${text}` : [])),
      arc: turns.map(({ record: { text, outcome } }) => ({ outcome, text })),
    };
    writeFileSync(join(folder, `${conversation.name}.json`), JSON.stringify(evidence, null, 1));
  }
}
