import type { KnownBlock } from '@slack/types';
import type { Visitor } from '../../access/policy.js';
import { hasStatus } from '../../google/error.js';
import { HOUR_MS } from '../../timing.js';
import { appBlocks, homeView, listBlocks } from '../../view/overview.js';
import { readBoard, threadsOf, type ThreadCard } from '../boards.js';
import type { EntryOf } from '../entry.js';
import { admit, Refused } from '../gate.js';
import { appFor, labelledApps } from './apps.js';
import type { Desk } from './desk.js';
import { approvalBlocks, ROWS, runningBlocks, threadRow } from './lists.js';

type Prompts = { title: string; message: string }[];

const FIXED_PROMPTS: Prompts = [
  { title: 'Explain this app', message: 'Explain this app: its agents, tools and guardrails.' },
  { title: 'Run the evaluations', message: 'Run the evaluations and tell me what fails.' },
  { title: 'Find weak spots', message: "Review the agents' instructions and suggest improvements." },
];

async function starterPrompts(desk: Desk, channel: string): Promise<Prompts> {
  const { store, arc } = desk.services;
  const app = await appFor(desk, channel);
  const key = `prompts:${app}`;
  const known = await store.records.get<Prompts>(key);
  if (known) return known;
  let keepMs = HOUR_MS / 4;
  const suggested = await arc.starterPrompts(app, desk.signal).catch((error: unknown) => {
    desk.log.info({ err: error }, 'Arc suggests no starter prompts');
    if (hasStatus(error, 'UNIMPLEMENTED')) keepMs = 24 * HOUR_MS;
    return [];
  });
  const prompts = suggested.length > 0 ? suggested : FIXED_PROMPTS;
  await store.records.set(key, prompts, keepMs);
  return prompts;
}

async function homeParts(desk: Desk, visitor: Visitor): Promise<KnownBlock[][]> {
  const apps = await labelledApps(desk);
  const threads = await readBoard<ThreadCard>(desk.services.store, threadsOf(visitor.id), ROWS);
  return [
    await approvalBlocks(desk, visitor),
    await runningBlocks(desk, visitor.id),
    listBlocks(
      'Your recent threads',
      threads.map((card) => threadRow(desk, card)),
      'You have none yet.',
    ),
    appBlocks(apps, desk.services.apps[0], 'the default'),
  ];
}

/** Somebody opened one of the app's tabs. Looking is no request, so a refusal shows on the Home tab and nowhere else. */
export async function onHome(desk: Desk, entry: EntryOf<'home'>): Promise<undefined> {
  const { chat } = desk.services;
  const isHome = entry.tab === 'home';
  if (!isHome && !chat.hasStarterPrompts) return undefined;
  try {
    const visitor = await admit(desk, entry, { anywhere: isHome });
    if (isHome) await chat.publishHome(visitor.id, homeView(await homeParts(desk, visitor)), desk.signal);
    else await chat.setStarterPrompts(entry.channel, await starterPrompts(desk, entry.channel), desk.signal);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    if (isHome) await chat.publishHome(entry.user, homeView([error.answer.blocks]), desk.signal);
  }
  return undefined;
}
