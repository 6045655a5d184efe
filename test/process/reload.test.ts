import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { parseConfig } from '../../src/app/config.js';
import { LiveConfig } from '../../src/app/live-config.js';
import { createLog } from '../../src/process/log.js';
import { Metrics } from '../../src/process/metrics.js';
import { PACKAGE } from '../../src/process/version.js';
import { Arrivals } from '../../src/runtime/arrivals.js';
import { Mail } from '../../src/runtime/mail.js';
import { JOURNAL_KIND } from '../../src/studio/journal/entry.js';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { arcYml } from '../arc-yml.js';
import { approving } from '../bot/approving.js';
import { releasing, served } from '../releases/releasing.js';
import { world, type World } from '../world.js';
import { program } from './program.js';

const OTHER_APP = 'projects/other/locations/us/apps/other';

/** Starts the bot anew, and gives a function that edits its arc.yml and reloads it. */
async function reloading(w: World) {
  const bot = await w.restart();
  const path = (w.env as Record<string, string>).ARC_CONFIG!;
  return (edit: (file: any) => unknown) => {
    const file = parse(readFileSync(path, 'utf8'));
    edit(file);
    writeFileSync(path, stringify(file));
    bot.reload(w.env);
    expect(w.audit('reload').at(-1).outcome).toBe('changed');
  };
}

describe('new rules', () => {
  test('decide a card that waits: a removed editor cannot approve it, and an added one can', async () => {
    const w = await approving();
    const reload = await reloading(w);
    const thread = w.ask('ask first', 'UMEMBER');
    const copy = await w.copy();
    reload(({ apps }) => (apps.prod.editors = ['UEDITOR', 'UOTHER']));
    expect(w.audit('reload').at(-1).changes).toEqual([
      { app: DEFAULT_APP, key: 'editors', added: ['UOTHER'], removed: ['ULEAD'] },
    ]);
    await w.slack.click(copy, 'Approve', 'ULEAD');
    await expect.poll(() => w.audit('refusal')).toMatchObject([{ user: 'ULEAD' }]);
    await expect.poll(() => w.text(thread)).not.toContain('Lead');
    expect(w.answers()).toEqual([]);
    await w.slack.click(await w.copy(), 'Approve', 'UOTHER');
    await expect.poll(w.answers).toEqual([true]);
  });

  test('ask for a second person once the app of a waiting card is a production app', async () => {
    const w = await approving({ production: false });
    const reload = await reloading(w);
    const thread = w.ask('ask first');
    const card = await w.offering(thread, 'Approve');
    expect(card.text).not.toContain('production');
    reload(({ apps }) => (apps.prod.production = true));
    await w.shown(thread, 'production');
    await w.slack.click(card, 'Approve', 'UEDITOR');
    await w.told('UEDITOR', 'a second person must approve');
    expect(w.answers()).toEqual([]);
  });

  test('move a public card to the new approvals channel, and only offer a private one', async () => {
    const w = await approving();
    const reload = await reloading(w);
    w.slack.addChannel('CNEW');
    w.ask('ask first', 'UMEMBER');
    const dm = w.inDm('ask first', 'UOTHER');
    await w.slack.click(await w.offering(dm, 'Ask for approval'), 'Ask for approval', 'UOTHER');
    await expect.poll(() => w.posts().length).toBe(2);
    reload(({ apps }) => (apps.prod.approvals = 'CNEW'));
    const moved = expect.stringContaining('no longer decided here');
    await expect.poll(() => w.posts()).toEqual([moved, moved]);
    await w.offering(dm, 'Ask for approval');
    await w.slack.click(await w.copy('Approve', 'CNEW'), 'Approve', 'ULEAD');
    await expect.poll(w.answers).toEqual([true]);
    expect(w.posts('CNEW').join()).not.toContain('Other');
  });

  test('decide a release that waits', async () => {
    const w = await releasing();
    const reload = await reloading(w);
    await w.change('UEDITOR');
    const { thread, request } = await w.request();
    expect(request.text).toContain('Lead can approve.');
    reload(({ apps }) => (apps.prod.editors = ['UEDITOR', 'UOTHER']));
    await expect.poll(() => w.requestIn(thread).text).not.toContain('Lead can approve.');
    await w.approve(request, 'ULEAD');
    await expect.poll(() => w.audit('refusal')).toMatchObject([{ user: 'ULEAD' }]);
    expect(w.patches()).toEqual([]);
    await w.approve(request, 'UOTHER');
    await expect.poll(() => served(w)).toMatch(/^Release \d{4}/);
  });

  test('take back a removed editor’s half of an approval, so that the next editor’s is not lost with it', async () => {
    const w = await releasing();
    const reload = await reloading(w);
    await w.edit('By hand.');
    const { thread, request } = await w.request();
    await w.approve(request, 'ULEAD');
    await w.shown(thread, 'Approved by Lead');
    reload(({ apps }) => (apps.prod.editors = ['UEDITOR', 'UOTHER']));
    await expect.poll(() => w.requestIn(thread).text).toContain('It takes both');
    await w.approve(request, 'UEDITOR');
    await w.told('UEDITOR', 'Approved by Editor. It still needs');
    expect(w.patches()).toEqual([]);
    await w.approve(request, 'UOTHER');
    await expect.poll(() => served(w)).toMatch(/^Release \d{4}/);
  });

  test('hold for a release that was approved under the old ones and has yet to leave', async () => {
    const w = await releasing({ production: false });
    const reload = await reloading(w);
    await w.change('UEDITOR');
    const { request } = await w.request('', 'UEDITOR');
    w.google.fault = ({ method }) => {
      if (method === 'versions.get' && w.audit('reload').length === 0)
        reload(({ apps }) => (apps.prod.production = true));
      return undefined;
    };
    await w.approve(request, 'UEDITOR');
    await expect.poll(() => w.audit('refusal')).toMatchObject([{ outcome: 'not-second-person' }]);
    expect(w.patches()).toEqual([]);
  });

  test('hold for an approval whose last check they overtake', async () => {
    const w = await approving();
    const reload = await reloading(w);
    w.ask('ask first', 'UMEMBER');
    const copy = await w.copy();
    // The router calls `calm` for the press. The gate calls `catchUp` between its last look at the person and its decision.
    const calm = vi.spyOn(Arrivals.prototype, 'calm');
    onTestFinished(() => calm.mockRestore());
    calm.mockImplementationOnce(async function (this: Arrivals) {
      const { catchUp } = this;
      this.catchUp = () => {
        this.catchUp = catchUp;
        reload(({ apps }) => (apps.prod.editors = ['UEDITOR']));
        return catchUp();
      };
    });
    await w.slack.click(copy, 'Approve', 'ULEAD');
    await expect.poll(() => w.audit('refusal')).toMatchObject([{ user: 'ULEAD' }]);
    expect(w.answers()).toEqual([]);
  });

  test('add an app with its home and its journal, and take one away', async () => {
    const dev = { app: OTHER_APP, editors: ['UEDITOR'] };
    const w = await world({ stopped: true, env: { ARC_APP: '', ARC_CONFIG: arcYml({ apps: { dev } }) } });
    const reload = await reloading(w);
    const journals = vi.spyOn(Mail.prototype, 'send');
    onTestFinished(() => journals.mockRestore());
    const prod = { app: DEFAULT_APP, production: true, editors: ['UEDITOR'], home: ['CGENERAL'] };
    reload((file) => Object.assign(file, { apps: { dev, prod }, accounts: { UEDITOR: 'private@example.com' } }));
    expect(w.audit('reload')[0].changes).toContainEqual({ key: 'accounts', added: ['UEDITOR'], removed: [] });
    expect(JSON.stringify(w.logs)).not.toContain('private@example.com');
    const thread = w.ask('hello');
    await w.finished(thread);
    expect(w.audit('request')).toMatchObject([{ app: DEFAULT_APP }]);
    await expect
      .poll(() => journals.mock.calls.map(([, lane]) => lane))
      .toContainEqual(expect.stringMatching(`^${JOURNAL_KIND}:.*${DEFAULT_APP}$`));
    reload(({ apps }) => (apps.prod.production = false));
    reload(({ apps }) => delete apps.prod);
    w.slack.say({ text: '@Arc again', user: 'UEDITOR', thread });
    await expect.poll(() => w.audit('refusal')).toMatchObject([{ outcome: 'app-removed' }]);
  });
});

describe('a wrong file', () => {
  const TEXT = `apps:
  dev:
    app: ${OTHER_APP}
  prod:
    app: ${DEFAULT_APP}
    production: true
    users: [UMEMBER]
    editors:
      - ULEAD
      - UBOSS
    channels: [CPROD]
    approvals: [CAPPROVALS]
`;

  function running() {
    const env = {
      SLACK_BOT_TOKEN: 'xoxb-1',
      SLACK_APP_TOKEN: 'xapp-1',
      ARC_APP: DEFAULT_APP,
      ARC_EDITORS: '*',
      ARC_CONFIG: arcYml(TEXT),
    };
    const logs: any[] = [];
    const metrics = new Metrics();
    const log = createLog('info', { write: (line) => void logs.push(JSON.parse(line)) });
    const live = new LiveConfig(parseConfig(env), log, metrics);
    const gauges = () =>
      Promise.all([metrics.reloadFailed, metrics.rulesHash].map(async (each) => (await each.get()).values[0]!.value));
    function reload(text?: string) {
      if (text === undefined) rmSync(env.ARC_CONFIG);
      else writeFileSync(env.ARC_CONFIG, text);
      live.reload({ ...env, ARC_CONFIG: undefined });
    }
    return { live, logs, gauges, reload };
  }

  test.each([
    [undefined, 'cannot be read (ENOENT)'],
    ['', 'names no app'],
    [TEXT.replace('production', 'prodution'), 'line 6: prodution'],
    [TEXT.replace('    production: true\n', ''), 'write "production: false"'],
    [TEXT.replace(/ {4}editors:.*UBOSS\n/s, ''), 'has lost its editors'],
  ])('leaves the rules, and is logged with its cause and counted until one is right (%#)', async (text, cause) => {
    const { live, logs, gauges, reload } = running();
    const [before, [, hash]] = [live.current, await gauges()];
    reload(text);
    expect(live.current).toBe(before);
    expect(logs).toMatchObject([{ cause: expect.stringContaining(cause) }, { audit: { outcome: 'refused' } }]);
    expect(await gauges()).toEqual([1, hash]);
    reload(TEXT.replace('UBOSS', 'UNEW'));
    expect(await gauges()).toEqual([0, expect.toSatisfy((value) => value !== hash)]);
  });

  test('that is cut at any byte opens nothing of a production app', () => {
    const { live, reload } = running();
    const { apps } = live.current;
    for (let length = 0; length < TEXT.length; length++) {
      reload(TEXT.slice(0, length));
      expect(live.current.apps).toEqual(apps);
    }
  });
});

test(
  'the program first logs its version, and takes SIGHUP while it starts and after',
  { timeout: 120_000 },
  async () => {
    const w = await world({ stopped: true, env: { LOG_LEVEL: 'error' } });
    const spare = w.slack.failNext('auth.test', { status: 503 }, Infinity);
    const { child, get, ended } = await program(w);
    const logs: any[] = [];
    createInterface(child.stdout!).on('line', (line) => logs.push(JSON.parse(line)));
    async function hangUp(text: string) {
      const reloads = () => logs.filter(({ audit }) => audit?.kind === 'reload');
      const before = reloads().length;
      writeFileSync(join(w.env.ARC_DATA_DIR, 'arc.yml'), text);
      child.kill('SIGHUP');
      await expect.poll(() => reloads().length, { timeout: 60_000 }).toBe(before + 1);
      return reloads().at(-1).audit.outcome;
    }
    expect(await hangUp(stringify({ apps: { dev: { app: DEFAULT_APP, editors: ['UOTHER'] } } }))).toBe('changed');
    expect(logs[0]).toMatchObject({ version: PACKAGE.version, pid: child.pid });
    spare();
    await expect.poll(() => get('/readyz'), { timeout: 60_000 }).toBe('200 ready\n');
    expect(await hangUp('apps: [')).toBe('refused');
    expect(await get('/metrics')).toContain('arc_slack_reload_failed 1');
    await w.finished(w.ask('hello', 'UOTHER'));
    child.kill('SIGTERM');
    expect(await ended).toEqual({ code: 0, stderr: '' });
  },
);
