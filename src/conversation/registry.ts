import type { z } from 'zod';
import { receiveForPanel } from '../runtime/common-entries.js';
import { copyLane } from '../runtime/copy-lane.js';
import { defineLane, workOn, type Handled, type LaneKind } from '../runtime/lane-kind.js';
import { addressOf } from '../runtime/mail.js';
import type { Services } from '../runtime/services.js';
import { anyOf, kindsOf } from '../runtime/stored.js';
import type { Intake } from '../slack/events/intake.js';
import type { Message } from '../slack/message.js';
import type { Lease } from '../store/store.js';
import { threadHintKind } from './asking.js';
import { Backlog } from './backlog.js';
import type { Command } from './command.js';
import { DeskLane, deskRecord } from './desk.js';
import { deskEntry, threadEntry } from './entries.js';
import type { Feature } from './feature.js';
import { listingChores } from './listings.js';
import { hintSchema } from './near-miss.js';
import { ownRequestKinds } from './own-requests.js';
import { presenceChores } from './presence.js';
import { queueChores } from './queue.js';
import { receive } from './receive.js';
import { replyKind } from './reply/kind.js';
import type { RequestKind } from './request-kind.js';
import { ownBody, type Body } from './request.js';
import { shutOutChores } from './shut-out.js';
import { commandKinds, deskHintKind, helpFor } from './slash-command.js';
import { stopping } from './stop.js';
import { threadEntryKinds } from './thread-entries.js';
import { CONVERSATION, ThreadLane, type Registry } from './thread-lane.js';
import { threadRecord } from './thread-record.js';
import { HELP_WORD, STOP_WORD } from './words.js';

function threadKind(features: Feature[], listed: Command[], help: Message): LaneKind {
  const requests: Handled[] = [
    [ownBody, ownRequestKinds],
    ...features.map((each): Handled => [each.spec.request, each.requests]),
  ];
  const registry: Registry = {
    hooks: features.flatMap((each) => each.hooks ?? []),
    steps: features.flatMap((each) => each.steps ?? []),
    requests: kindsOf(...(requests as [z.ZodType, Record<string, RequestKind<Body, ThreadLane>>][])),
    words: [HELP_WORD, ...features.flatMap((each) => each.words ?? [])],
    commands: listed,
    help,
    backlog: new Backlog(),
    stopping,
    chores: (thread) => [
      ...queueChores(thread),
      ...listingChores(thread),
      ...presenceChores(thread),
      ...shutOutChores(thread),
    ],
  };
  return defineLane({
    name: 'thread',
    record: threadRecord(anyOf<Body>(registry.requests, 'kind')),
    entries: [[threadEntry, threadEntryKinds], ...features.map((each): Handled => [each.spec.entry, each.entries])],
    panels: [
      [CONVERSATION.panel, { reply: replyKind, hint: threadHintKind }],
      ...features.map((each): Handled => [each.spec.panel, each.panels]),
    ],
    specs: features.map((each) => each.spec),
    open: (opening) => new ThreadLane(opening, registry),
  });
}

function deskKind(features: Feature[], commands: Handled): LaneKind {
  return defineLane({
    name: 'desk',
    record: deskRecord,
    entries: [commands, ...features.map((each): Handled => [each.spec.deskEntry, each.deskEntries])],
    panels: [
      [hintSchema, { hint: deskHintKind }],
      ...features.map((each): Handled => [each.spec.deskPanel, each.deskPanels]),
    ],
    specs: features.map((each) => each.spec),
    open: (opening) => new DeskLane(opening, { channel: addressOf(opening.lease.lane).channel }),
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
  const help = helpFor(listed, words);
  const lanes = [
    threadKind(features, listed, help),
    copyLane,
    deskKind(features, [deskEntry, commandKinds(commands, words, help)]),
    ...features.flatMap((each) => each.lanes ?? []),
  ];
  return {
    async intake(event) {
      const { mail } = services;
      const own = [receive(services, event), receiveForPanel(event, mail)];
      await Promise.all([...own, ...features.flatMap((each) => each.receive?.(event, mail) ?? [])]);
    },
    work: (lease) => workOn(lanes, services, lease),
  };
}
