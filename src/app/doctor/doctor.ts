import { GoogleClock } from '../../google/clock.js';
import { connectGoogle } from '../../google/connect.js';
import { lastSegment } from '../../google/names.js';
import { createLog } from '../../process/log.js';
import { Network } from '../../process/network.js';
import { SetupError } from '../../process/setup-error.js';
import { TIMING } from '../../process/timing.js';
import { Unknowns } from '../../process/unknowns.js';
import { PACKAGE } from '../../process/version.js';
import { createWebClient } from '../../slack/web-client.js';
import { plural } from '../../ui/blocks.js';
import { refusedNames } from '../config-values.js';
import { eachSetting, parseConfig, type Config, type Environment } from '../config.js';
import { oauthOf } from '../identities.js';
import { checkBlockKit } from './block-kit.js';
import { checkClock } from './clock.js';
import { check, messageOf, type Finding } from './finding.js';
import { checkApp, checkCredentials } from './google.js';
import { checkLive } from './live.js';
import { checkLookalikes, findIds } from './names.js';
import { reportPath, writeReport, type Facts } from './report.js';
import { checkRules } from './rules.js';
import { folded, inFull, isProblem, verdict } from './screen.js';
import { checkClient, withoutIdentity } from './sign-in.js';
import { checkBotToken, checkInlet } from './slack.js';
import { checkSpelling } from './spelling.js';
import { checkStore } from './store.js';
import { rehearse } from './writes/index.js';

export interface DoctorOptions {
  /** The channel for a real turn. */
  live?: string;
  /** With the app to rehearse on, if one is named. */
  writes?: string | boolean;
  /** With the file, if one is named. */
  report?: string | boolean;
  verbose?: boolean;
}

type Findings = Iterable<Finding> | AsyncIterable<Finding>;

/** One run of the checks. Each section is printed when it ends, so that a slow one shows where the run stands. */
class Doctor {
  readonly facts: Facts;
  readonly #log = createLog('silent');

  constructor(
    private readonly environment: Environment,
    private readonly options: DoctorOptions,
    private readonly network: Network,
    private readonly print: (line: string) => void,
  ) {
    this.facts = { settings: eachSetting(environment), findings: [], unknowns: new Unknowns(this.#log) };
  }

  async run(): Promise<void> {
    let config: Config;
    try {
      config = this.facts.config = parseConfig(this.environment);
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
      return this.#refused(error.message);
    }
    return this.#checkAll(config);
  }

  /** With a title, what passed shares a line. Without one, each finding is printed in full as it comes. */
  async #section(title: string | undefined, findings: Findings, app?: number): Promise<Finding[]> {
    const isFolded = title !== undefined && !this.options.verbose;
    const found: Finding[] = [];
    const add = (finding: Finding): void => {
      found.push(finding);
      this.facts.findings.push({ ...finding, app });
      if (!isFolded) this.print(inFull(finding));
    };
    try {
      for await (const finding of findings) add(finding);
    } catch (error) {
      // The other sections, and the report, are most needed when something is this wrong.
      add(check('doctor.broke').fail(`A check broke off: ${messageOf(error)}`, 'Please report this, with --report.'));
    }
    if (isFolded) for (const line of folded(title, found)) this.print(line);
    return found;
  }

  async #refused(refusal: string): Promise<void> {
    const { names, rest } = refusedNames(refusal);
    const { SLACK_BOT_TOKEN: token, SLACK_API_URL: url, ARC_CONFIG: file } = this.facts.settings.sound;
    const { fail } = check('settings', rest.includes(`Fix ${file}:`) ? 'arc.yml' : 'environment');
    await this.#section(undefined, [fail('Settings', rest), ...checkSpelling(this.environment)]);
    const client = token && url ? createWebClient(token, url, this.network.pooled, this.#log) : undefined;
    if (names.length === 0) return;
    const found = await this.#section(undefined, findIds(client, names));
    if (found.some(({ level }) => level === 'ok'))
      this.print('Put each id in place of its name, and run doctor again.');
  }

  async #checkAll(config: Config): Promise<void> {
    const { network } = this;
    const { live, writes } = this.options;
    const client = createWebClient(config.SLACK_BOT_TOKEN, config.SLACK_API_URL, network.pooled, this.#log);
    const clock = new GoogleClock();
    const google = connectGoogle(config, network, TIMING, undefined, { clock, unknowns: this.facts.unknowns });
    await this.#section('Settings', [
      check('settings').ok('Settings', plural(config.apps.length, 'app')),
      ...checkSpelling(this.environment),
    ]);

    const store = await checkStore(config, network);
    await this.#section('Store', store.findings);

    const slack = await this.#section(
      'Slack',
      chain(
        checkBotToken(client, config),
        checkBlockKit(client, this.facts.unknowns),
        checkInlet(client, config, network.pooled, store),
      ),
    );
    if (!slack.some((finding) => finding.code === 'slack.token' && isProblem(finding)))
      await this.#section('Access', chain(checkRules(client, config), checkLookalikes(client, config)));

    const oauth = oauthOf(config, network);
    if (oauth) await this.#section('Sign-in', checkClient(oauth, config));
    // Where everybody signs in, only a token that was given on purpose is used, and never the machine's own.
    if (oauth && !config.GOOGLE_ACCESS_TOKEN) {
      await this.#section(undefined, [withoutIdentity(!!live)]);
      return;
    }
    const credentials = await this.#section('Google', checkCredentials(google, config));
    if (!credentials.some(({ level }) => level === 'fail'))
      for (const [index, app] of config.apps.entries())
        await this.#section(`App ${app.shortName ?? lastSegment(app.name)}`, checkApp(google, config, app), index + 1);
    await this.#section('Clock', checkClock(clock));

    if (!live) return;
    await this.#section(undefined, checkLive(client, google.arc, config, live));
    if (!writes) return;
    const app = writes === true ? undefined : writes;
    await this.#section(undefined, rehearse(google, config, { app, clock }));
  }
}

async function* chain(...parts: Findings[]): AsyncGenerator<Finding> {
  for (const part of parts) yield* part;
}

/** Prints the findings, and writes the report if one is wanted. Resolves to whether no check failed. */
export async function runDoctor(
  environment: Environment,
  options: DoctorOptions = {},
  print: (line: string) => void,
): Promise<boolean> {
  const { live, writes, report, verbose } = options;
  if (writes && !live) throw new SetupError('--writes needs --live CHANNEL.');
  // Before the checks, so that a rehearsal is not run for a report that cannot be kept.
  const path = report === undefined || report === false ? undefined : reportPath(report);
  print(`arc-slack ${PACKAGE.version}, on Node ${process.versions.node}\n`);
  const network = new Network();
  const doctor = new Doctor(environment, options, network, print);
  await doctor.run().finally(() => network.close());
  const { facts } = doctor;
  print(`\n${verdict(facts.findings)}${verbose || !facts.config ? '' : ' --verbose shows every check.'}`);
  if (path) {
    await writeReport(path, facts);
    print(`The report is in ${path}\nIt holds no token, message, address or name. Attach it to your bug report.`);
  }
  return facts.findings.every(({ level }) => level !== 'fail');
}
