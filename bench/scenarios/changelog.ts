import { alone, figure, type Figure, type Result } from '../figure.js';
import { personOf, withRig } from '../rig.js';

const ENTRIES = 1_000;
const LONGEST_MS = 180_000;

/** About 20 KB of words, which `seed` picks. */
function words(seed: number): string[] {
  let state = seed + 1;
  return Array.from({ length: 3_000 }, () => `w${(state = (state * 48_271) % 2_147_483_647) % 90_000}`);
}

const inLines = (all: string[]): string => all.map((word, at) => word + (at % 12 === 11 ? '\n' : ' ')).join('');

/** The instruction after each change. */
const EDITS: Record<string, (index: number) => string> = {
  'A word in one long line': (index) => words(0).with(1_500, `edit${index}`).join(' '),
  'Every line rewritten': (index) => inLines(words(index)),
};

/** One turn makes all the changes. Then an editor opens the preview of its Undo, and restores. */
function measure(name: string, instructionOf: (index: number) => string): Promise<Figure[]> {
  const user = personOf(0);
  return withRig({ lifted: true, probed: true, env: { ARC_EDITORS: user } }, async (rig) => {
    const instructions = Array.from({ length: ENTRIES }, (_, index) => instructionOf(index));
    rig.google.script = (turn) => {
      for (const instruction of instructions) turn.change('agents/front-desk', { instruction });
    };
    rig.forgetStalls();
    const startedAt = performance.now();
    const thread = rig.ask(0, 'channel');
    const press = async (label: string): Promise<number> => {
      const find = () => rig.slack.replies(thread).find(({ buttons }) => buttons.some((each) => each.label === label));
      if (!(await rig.until(() => !!find(), LONGEST_MS, 200))) throw new Error(`${label} was never offered`);
      const seconds = (performance.now() - startedAt) / 1000;
      await rig.slack.click(find()!, label, user);
      return seconds;
    };
    const untilReceipt = await press('Undo');
    await press('Restore');
    const isRestored = () =>
      rig.slack.replies(thread).some(({ text }) => text.includes(`(${ENTRIES} times)`) && text.includes('Restored by'));
    if (!(await rig.until(isRestored, LONGEST_MS, 200))) throw new Error('the Undo did not list every change');
    return [figure(`${name}: until the receipt`, 's', untilReceipt), ...(await rig.footprint(name))];
  });
}

export async function changelog(): Promise<Result> {
  const figures: Figure[] = [];
  for (const [name, instructionOf] of Object.entries(EDITS)) figures.push(...(await measure(name, instructionOf)));
  return alone('1,000 changes to a 20 KB instruction', figures);
}
