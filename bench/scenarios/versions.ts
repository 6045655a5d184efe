import { ownLabels, VERSION_LIMITS } from '../../src/google/own-versions.js';
import type { Call } from '../../src/sandbox/google/records.js';
import type { MessageRef } from '../../src/sandbox/slack/index.js';
import { alone, figure, type Figure, type Result } from '../figure.js';
import { largeApp } from '../large-app.js';
import { withRig, type Rig } from '../rig.js';

const VERSIONS = 196;
const EDITS = 6;
const SAVE_MS = 8_000;

const textOf = (rig: Rig, thread: MessageRef): string =>
  rig.slack
    .replies(thread)
    .map(({ text }) => text)
    .join('\n');

const hasUndo = (rig: Rig, thread: MessageRef): boolean =>
  rig.slack.replies(thread).some(({ buttons }) => buttons.some(({ label }) => label === 'Undo'));

/** Each turn edits an agent of a large app. */
function editing({ google }: Rig): void {
  largeApp(google.app);
  let edits = 0;
  google.script = (turn) => {
    turn.change(`agents/agent-${50 + ++edits}`, { description: `Edit ${edits}` });
    turn.text('Done.');
  };
}

async function untilReceipt(rig: Rig, thread: MessageRef): Promise<void> {
  if (!(await rig.until(() => /changed during/i.test(textOf(rig, thread)), 60_000)))
    throw new Error(`an edit got no receipt: ${textOf(rig, thread)}`);
}

/** Six edits, one after another, of an app that the bot's restore points have nearly filled. */
function crowded(list: 'honoured' | 'ignored' | 'failing'): Promise<Figure[]> {
  const name = list === 'failing' ? 'The list fails' : `Fields ${list}`;
  return withRig({ probed: true }, async (rig) => {
    const { google } = rig;
    const { versions } = google.app;
    editing(rig);
    google.behaviour.honourFields = list !== 'ignored';
    if (list === 'failing') google.fault = ({ method }) => (method === 'versions.list' ? { html: 400 } : undefined);
    while (versions.size < VERSIONS)
      google.app.saveVersion(google.principal, ownLabels('request', 'Ann', 'https://example.com/1'));
    const reads: Call[] = [];
    let most = VERSIONS;
    google.on('call', (call: Call) => {
      most = Math.max(most, versions.size);
      if (call.method === 'versions.list') reads.push(call);
    });
    const isTidy = (): boolean => list === 'failing' || versions.size <= VERSION_LIMITS.tidy;
    const threads: MessageRef[] = [];
    let [firstMs, firstReads] = [0, 0];
    for (let edit = 0; edit < EDITS; edit++) {
      const [thread, askedAt] = [rig.ask(edit, 'dm'), performance.now()];
      threads.push(thread);
      await untilReceipt(rig, thread);
      if (edit > 0) continue;
      firstMs = performance.now() - askedAt;
      await rig.until(isTidy, 30_000);
      firstReads = reads.length;
    }
    await rig.until(isTidy, 30_000);
    const megabytes = (calls: Call[]): number => calls.reduce((sum, { answerBytes = 0 }) => sum + answerBytes, 0) / 1e6;
    const undos = threads.filter((thread) => hasUndo(rig, thread)).length;
    return [
      figure(`${name}: most versions held`, '', Math.max(most, versions.size), { most: VERSIONS }),
      ...(list === 'failing'
        ? []
        : [
            figure(`${name}: versions at the end`, '', versions.size, { most: VERSION_LIMITS.tidy }),
            figure(`${name}: edits with an Undo, of the five after the tidying`, '', undos, { least: EDITS - 1 }),
            figure(`${name}: first edit, question to receipt`, 's', firstMs / 1000),
            figure(`${name}: reads of the list for the first edit`, '', firstReads),
            figure(`${name}: read of the list for the other five`, 'MB', megabytes(reads.slice(firstReads)), {
              most: 100,
            }),
          ]),
      ...(await rig.footprint(name)),
    ];
  });
}

export async function manyVersions(): Promise<Result> {
  const figures = [...(await crowded('honoured')), ...(await crowded('ignored')), ...(await crowded('failing'))];
  return alone('196 versions of 1.5 MB, and six edits', figures);
}

/** Three threads wait for one slow save. Then Google refuses the next. */
export function slowSave(): Promise<Result> {
  return withRig({ probed: true }, async (rig) => {
    const { google } = rig;
    editing(rig);
    let saves = 0;
    google.fault = ({ method }) => {
      if (method !== 'versions.create') return undefined;
      // A thread that comes after another's edit is right to save again.
      if (google.turns.length === 0) saves++;
      return { delayMs: SAVE_MS };
    };
    const askedAt = performance.now();
    const threads = [rig.ask(0, 'channel'), rig.ask(1, 'channel'), rig.ask(2, 'dm')];
    const isExplained = await rig.until(
      () => threads.every((thread) => textOf(rig, thread).includes('Saving a restore point')),
      SAVE_MS,
    );
    const explainedMs = isExplained ? performance.now() - askedAt : NaN;
    for (const thread of threads) await untilReceipt(rig, thread);
    const undos = threads.filter((thread) => hasUndo(rig, thread)).length;

    google.fault = ({ method }) => (method === 'versions.create' ? { error: 'PERMISSION_DENIED' } : undefined);
    let wasTold: boolean | undefined;
    const last = rig.ask(3, 'channel');
    google.script = (turn) => {
      wasTold = textOf(rig, last).includes('No Undo for this request');
      turn.text('Done.');
    };
    await rig.until(() => wasTold !== undefined, 30_000);
    return alone('A restore point that takes 8 s', [
      figure('Three replies say why they wait', 's', explainedMs / 1000, { most: 4 }),
      figure('Saves for the three, before any edit', '', saves, { most: 1 }),
      figure('Turns with an Undo', '', undos, { least: threads.length }),
      figure('A refused save is shown before Arc works', '%', wasTold ? 100 : 0, { least: 100 }),
      ...(await rig.footprint('Slow save')),
    ]);
  });
}
