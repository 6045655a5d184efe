import type { z } from 'zod';
import { UNKNOWN_APP } from '../access/rules.js';
import { HOUR_MS } from '../process/timing.js';
import { receiveForPanel } from '../runtime/common-entries.js';
import { copyLane } from '../runtime/copy-lane.js';
import { setAside } from '../runtime/damage.js';
import type { EntryKinds } from '../runtime/entries.js';
import { defineLane, workOn, type Handled, type LaneKind } from '../runtime/lane-kind.js';
import { onDamage } from '../runtime/records.js';
import type { Services } from '../runtime/services.js';
import { anyOf, kindsOf } from '../runtime/stored.js';
import { tidingsLane } from '../runtime/tidings-lane.js';
import type { Intake } from '../slack/events/intake.js';
import type { Lease } from '../store/store.js';
import { lostWrite, writeNews, type WriteNews } from '../studio/news.js';
import { ownerLane } from '../studio/owner/lane.js';
import { isBeingCalledOff } from './confirmed/calling-off.js';
import { writeNamed } from '../studio/owner/writes/kind.js';
import { threadHintKind } from './asking.js';
import { Backlog } from './backlog.js';
import { channelApp, firstApp } from './channel-app.js';
import type { Command } from './command.js';
import { ongoingWrites, showWriteState, writePanelKind } from './confirmed/decisions.js';
import { awaitedWrites, showLost } from './confirmed/lost.js';
import { writePanelSchema, type ConfirmedWrite } from './confirmed/write.js';
import { DeskLane, deskRecord } from './desk.js';
import { deskEntry, threadEntry, type CommandEntry } from './entries.js';
import type { Feature } from './feature.js';
import { helpFor, OWN_COMMANDS, type Helping } from './help.js';
import { CHANGES } from './ledger/spec.js';
import { trackingChores } from './ledger/tracking.js';
import { listingChores } from './listings.js';
import { hintSchema } from './near-miss.js';
import { ownRequestKinds } from './own-requests.js';
import { presenceChores } from './presence.js';
import { queueChores } from './queue.js';
import { isQuoting, QUOTES } from './quotes.js';
import { receive } from './receive.js';
import { recoverDesk, recoverThread } from './recover.js';
import { replyKind } from './reply-buttons.js';
import type { RequestKind } from './request-kind.js';
import { ownBody, type Body } from './request.js';
import { threadRestored } from './restored.js';
import { shutOutChores } from './shut-out.js';
import { commandKinds, deskHintKind } from './slash-command.js';
import { stopping } from './stop.js';
import { taskEntry, taskKinds } from './task-entry.js';
import { tasksAmong, type TaskCommand } from './task.js';
import { threadEntryKinds } from './thread-entries.js';
import { CONVERSATION, ThreadLane, type Registry } from './thread-lane.js';
import { threadLifeMs, threadRecord } from './thread-record.js';
import { whichAppKind } from './which-app-buttons.js';
import { WHICH_APP } from './which-app.js';
import { HELP_WORD, STOP_WORD } from './words.js';

function threadKind(
  features: Feature[],
  listed: Command[],
  { help, panel }: Helping,
  writes: ConfirmedWrite[],
): LaneKind {
  const requests: Handled[] = [
    [ownBody, ownRequestKinds],
    ...features.map((each): Handled => [each.spec.request, each.requests]),
  ];
  const registry: Registry = {
    writes,
    hooks: [
      { ongoing: (thread) => writes.flatMap((write) => ongoingWrites(thread, write)) },
      { ongoing: (thread) => awaitedWrites(thread, writes) },
      ...features.flatMap((each) => each.hooks ?? []),
    ],
    steps: features.flatMap((each) => each.steps ?? []),
    requests: kindsOf(...(requests as [z.ZodType, Record<string, RequestKind<Body, ThreadLane>>][])),
    words: [HELP_WORD, ...features.flatMap((each) => each.words ?? [])],
    commands: listed,
    help,
    backlog: new Backlog(),
    stopping,
  };
  const writeEntries: EntryKinds<ThreadLane, WriteNews> = {
    'write-state': {
      from: 'bot',
      apply: (thread, news) => showWriteState(thread, writeNamed(writes, news.write), news),
    },
  };
  const lossEntries: EntryKinds<ThreadLane, z.output<typeof lostWrite>> = {
    'write-lost': { from: 'bot', apply: (thread, news) => showLost(thread, writes, news) },
  };
  return defineLane({
    name: 'thread',
    class: class extends ThreadLane {
      readonly registry = registry;
    },
    isInThread: true,
    lifeMs: ({ record }) => threadLifeMs(record),
    async appInUse(thread) {
      const { link, lost } = thread.record;
      return link || lost ? { app: link?.app ?? UNKNOWN_APP, of: 'thread' } : firstApp(thread, thread.root);
    },
    recover: recoverThread,
    restored: threadRestored,
    keeps: isQuoting,
    chores: (thread) => [
      ...queueChores(thread),
      ...listingChores(thread),
      ...presenceChores(thread),
      ...shutOutChores(thread),
      ...trackingChores(thread),
      ...(thread.record.link ? registry.hooks.flatMap((hooks) => hooks.chores?.(thread) ?? []) : []),
    ],
    record: threadRecord(anyOf<Body>(registry.requests, 'kind')),
    entries: [
      [threadEntry, threadEntryKinds],
      [writeNews, writeEntries],
      [lostWrite, lossEntries],
      ...features.map((each): Handled => [each.spec.entry, each.entries]),
    ],
    panels: [
      [CONVERSATION.panel, { reply: replyKind, hint: threadHintKind }],
      panel,
      [WHICH_APP.panel, { 'which-app': whichAppKind }],
      ...writes.map((write): Handled => [writePanelSchema(write), { [write.name]: writePanelKind(write) }]),
      ...features.map((each): Handled => [each.spec.panel, each.panels]),
    ],
    specs: [CHANGES, QUOTES, ...features.map((each) => each.spec)],
  });
}

function deskKind(
  features: Feature[],
  commands: EntryKinds<DeskLane, CommandEntry>,
  tasks: TaskCommand[],
  { panel }: Helping,
): LaneKind {
  return defineLane({
    name: 'desk',
    class: class extends DeskLane {
      readonly taskCommands = tasks;
    },
    record: deskRecord,
    lifeMs: ({ record }) => (record.hasPosted ? HOUR_MS : 0),
    appInUse: async (desk) => ({ app: await channelApp(desk), of: 'channel' }),
    recover: recoverDesk,
    entries: [
      [deskEntry, commands],
      [taskEntry, taskKinds(tasks, commands)],
      ...features.map((each): Handled => [each.spec.deskEntry, each.deskEntries]),
    ],
    panels: [
      [hintSchema, { hint: deskHintKind }],
      panel,
      ...features.map((each): Handled => [each.spec.deskPanel, each.deskPanels]),
    ],
    specs: features.map((each) => each.spec),
  });
}

/** Puts the conversation and the features together: the way in for Slack's events, and the work on a lane. */
export function register(
  features: Feature[],
  services: Services,
): { intake: Intake; work: (lease: Lease) => Promise<void> } {
  const commands = features.flatMap((each) => each.commands ?? []);
  const words = [STOP_WORD, ...features.flatMap((each) => each.words ?? [])].map(({ word }) => word);
  const listed = commands.filter(({ isPersonal }) => !isPersonal || services.google.grants);
  const described = [...OWN_COMMANDS, ...listed];
  const helping = helpFor(described, words);
  const writes = features.flatMap((each) => each.writes ?? []);
  const lanes = [
    threadKind(features, listed, helping, writes),
    ownerLane(writes, isBeingCalledOff),
    copyLane,
    tidingsLane,
    deskKind(features, commandKinds(commands, words, helping.help), tasksAmong(described), helping),
    ...features.flatMap((each) => each.lanes ?? []),
  ];
  onDamage(services.store.records, (damage) => setAside(services, damage));
  return {
    async intake(sent) {
      const { mail, channelIds } = services;
      const event = await channelIds.incoming(sent);
      const own = [receive(services, event), receiveForPanel(event, mail)];
      await Promise.all([...own, ...features.flatMap((each) => each.receive?.(event, mail) ?? [])]);
    },
    work: (lease) => workOn(lanes, services, lease),
  };
}
