import { expect, test } from 'vitest';
import { site, type Engine, type Site } from './engine.js';

export const DELETE = 'Now delete that agent';
export const VANISHED = 'store has vanished';

/** A thread on dev, in a channel that has chosen dev. */
export async function devThread(w: Site) {
  await w.answer('/arc use dev');
  const thread = w.ask('look at the billing agent');
  await w.finished(thread);
  return thread;
}

/** What holds on either engine when the store vanishes between two runs. */
export function vanishingSuite(engine: () => Promise<Engine>) {
  test('the next start says so once, in the log, a metric and a DM to each editor', async () => {
    const w = await site(await engine(), { prod: { editors: ['SLEADS'] } });
    w.slack.setUserGroup('SLEADS', ['UOTHER', 'UEDITOR']);
    await w.restart();
    expect(await w.metrics()).toContain('arc_slack_store_lost_timestamp_seconds 0\n');
    await w.restartEmpty();
    await w.dmed(/store has vanished.*freeze is forgotten.*\/arc use is forgotten/s, 'UOTHER');
    await w.dmed(VANISHED);
    await w.finished(w.ask(`https://ces.cloud.google.com/${w.google.app.name} is the one`));
    await w.restart();
    expect(await w.metrics()).toMatch(/arc_slack_store_lost_timestamp_seconds 1\d{9}/);
    expect(w.logs.filter(({ message }) => message.includes(VANISHED))).toMatchObject([{ severity: 'ERROR' }]);
    expect([w.dms().length, w.dms('UOTHER').length, w.dms('UMEMBER').length]).toEqual([1, 1, 0]);
  });

  test.each([
    ['a mention', `@Arc ${DELETE}`, true],
    ['a mention, with the data folder gone too', `@Arc ${DELETE}`, false],
    ['a plain reply, with the data folder gone too', DELETE, false],
  ])(
    'a lost thread asks which app is meant, and goes on in its session after one press: %s',
    async (_, text, keepsFolder) => {
      const w = await site(await engine(), {});
      const thread = await devThread(w);
      await w.restartEmpty({ keepsFolder });
      w.slack.say({ text, thread });
      const question = await w.offering(thread, 'Send to dev');
      expect(question.text).toMatch(
        /which app do you mean\? Your message was not sent yet.*lost its record of this thread/s,
      );
      expect(w.labels(thread)).toEqual(['Send to prod (production)', 'Send to dev', 'Don’t send']);
      await w.dmed(VANISHED);
      expect(w.sent()).toHaveLength(1);

      await w.restart();
      await Promise.all([w.slack.click(question, 'Send to dev'), w.slack.click(question, 'Send to dev')]);
      await w.finished(thread, 2);
      w.slack.say({ text: 'and the next', thread });
      await w.finished(thread, 3);
      expect(w.sent().slice(1)).toEqual([DELETE, 'and the next']);
      expect(w.apps()).toEqual(['dev', 'dev', 'dev']);
      expect(new Set(w.google.turns.map(({ session }) => session)).size).toBe(1);
      expect(w.text(thread)).toMatch(/chose dev for this thread/);
      expect(w.text(thread)).not.toMatch(/got no answer|starts afresh/);
    },
  );
}
