import { expect, onTestFinished } from 'vitest';
import { fillIn } from '../../../src/sandbox/slack/form-state.js';
import type { FormValues } from '../../../src/sandbox/slack/index.js';
import { arcYml } from '../../arc-yml.js';
import { startRedis } from '../../redis/server.js';
import { personal } from '../../sign-in/personal.js';
import { world, type World } from '../../world.js';
import { readFixture, restore, type Engine, type Format } from './fixture.js';
import { Outside } from './outside.js';
import type { StateName } from './states/index.js';

/** A world in which the release of a format was killed in this state, and today's bot is yet to start. */
export async function afterRelease(
  engine: Engine,
  format: Format,
  state: StateName,
  since: { downtimeMs?: number; isLocked?: boolean } = {},
) {
  const fixture = readFixture(format, state, engine);
  const { env, config, names, form } = fixture;
  const redis = engine === 'redis' ? await startRedis() : undefined;
  onTestFinished(() => redis?.stop());
  const w: World = await (env?.ARC_IDENTITY === 'personal' ? personal : world)({
    stopped: true,
    env: { ...env, ...(config && { ARC_CONFIG: arcYml(config) }), REDIS_URL: redis?.url },
    timing: { feedMs: 80 },
  });
  const outside = new Outside(w.slack, w.google);
  await restore(fixture, outside, { dataDir: w.env.ARC_DATA_DIR, redisUrl: redis?.url }, since);

  const threads = ['CGENERAL', 'DEDITOR', 'DMEMBER'].flatMap((channel) => w.slack.history(channel));
  const posted = threads.flatMap((thread) => w.slack.replies(thread));
  const whispered = w.slack.ephemerals();
  const atTop = [...w.slack.channels.keys()].flatMap((channel) => w.slack.history(channel));
  return {
    ...w,
    /** The first thread that the release knew. */
    thread: threads[0],
    threads,
    /** The release's replies, as it left them. */
    posted,
    /** Its private messages that have buttons. */
    whispered,
    endSlowTurns: outside.endSlowTurns,
    signIn: (link: string | undefined, email: string) => outside.consent(link, email, w.get),
    /** Presses a button as the release posted it, whatever the message shows by now: in a thread, or atop `channel`. */
    press: (label: string, user?: string, channel?: string) =>
      w.slack.click(
        (channel ? atTop.filter((message) => message.channel === channel) : [...whispered, ...posted]).findLast(
          (message) => message.buttons.some((button) => button.label === label),
        ),
        label,
        user,
      ),
    /** Sends the form that the release opened. */
    async submit(given: FormValues) {
      const view = outside.rename(form, names);
      const { values, errors } = fillIn(view.blocks, given);
      expect(errors).toEqual({});
      const people = { team: { id: 'T1' }, user: { id: 'UEDITOR' } };
      await w.slack.interact({ type: 'view_submission', ...people, view: { ...view, id: 'V1', state: { values } } });
    },
  };
}

export type Upgrade = Awaited<ReturnType<typeof afterRelease>>;
