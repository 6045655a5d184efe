import { alone, figure, type Figure, type Result } from '../figure.js';
import { endsReply } from '../../test/reply-end.js';
import { filler, largeApp } from '../large-app.js';
import { personOf, withRig } from '../rig.js';
import type { Call } from '../../src/sandbox/google/records.js';

const FRESH = 'Start a fresh session';

/** One thread whose turns each hold a tool call of this size. Those before `from` are put straight into its session. */
function measure(kilobytes: number, honourFields: boolean, from: number, to: number): Promise<Figure[]> {
  const name = `${kilobytes} KB a turn, fields ${honourFields ? 'honoured' : 'ignored'}`;
  return withRig({ lifted: true, probed: true }, async (rig) => {
    largeApp(rig.google.app);
    rig.google.behaviour.honourFields = honourFields;
    const output = filler(0, kilobytes * 1_000);
    let answered = 0;
    rig.google.script = (turn) => {
      turn.tool('get_app', { args: { output } });
      turn.text(`Answer ${++answered}.`);
    };
    const reads: Call[] = [];
    rig.google.on('call', (call: Call) => {
      if (call.method === 'sessions.get') reads.push(call);
    });
    const read = (): number => reads.reduce((sum, { answerBytes = 0 }) => sum + answerBytes, 0);
    const thread = rig.ask(0, 'dm');
    let [offers, beforeLast] = [0, 0];
    for (let turn = 1; turn <= 1 + to - from; turn++) {
      const last = () => rig.slack.replies(thread).at(-1);
      const isOffered = () => !!last()?.buttons.some(({ label }) => label === FRESH);
      const isAnswered = () => !!last()?.text.includes(`Answer ${turn}.`) && endsReply(last()!);
      await rig.until(() => isAnswered() || isOffered(), 30_000, 20);
      if (isOffered()) {
        offers++;
        await rig.slack.click(last()!, FRESH, personOf(0));
      }
      if (!(await rig.until(isAnswered, 30_000, 20))) throw new Error(`turn ${turn} got no answer`);
      if (turn > to - from) break;
      const [session] = rig.google.app.sessions.values();
      for (let count = 1; turn === 1 && count < from; count++) session?.messages.push(...session.messages.slice(0, 2));
      beforeLast = read();
      rig.ask(0, 'dm', thread);
    }
    return [
      ...(from === 1 ? [figure(`${name}: read in all`, 'MB', read() / 1e6)] : []),
      ...(honourFields
        ? [figure(`${name}: read for the last turn, in KB`, '', Math.round((read() - beforeLast) / 1e3))]
        : [figure(`${name}: fresh sessions offered`, '', offers, { least: 1 })]),
      ...(await rig.footprint(name)),
    ];
  });
}

export async function longSession(): Promise<Result> {
  const figures = [
    ...(await measure(10, true, 1, 300)),
    ...(await measure(110, true, 290, 300)),
    ...(await measure(110, false, 100, 120)),
  ];
  return alone('A session of 300 turns', figures);
}
