import { createHash } from 'node:crypto';
import { createAudit } from '../access/audit.js';
import type { Log } from '../process/log.js';
import type { Metrics } from '../process/metrics.js';
import { SetupError } from '../process/setup-error.js';
import { parseConfig, type Config, type Environment } from './config.js';
import { changesBetween, droppedProtection } from './rule-changes.js';

/** The settings in force. A reload replaces all that comes from arc.yml, or nothing. */
export class LiveConfig {
  /** Called in the same tick as a reload, so that no work sees some of the new rules and some of the old. */
  onReload?: (config: Config) => void;

  constructor(
    public current: Config,
    private readonly log: Log,
    private readonly metrics: Metrics,
  ) {
    this.#noteTaken();
  }

  /** Never throws: whatever is wrong with the file, the bot goes on as it was. */
  reload(environment: Environment): void {
    const audit = createAudit(this.log);
    const before = this.current;
    // A file that has gone missing must not read as "no file".
    const file = before.ARC_CONFIG ?? environment.ARC_CONFIG;
    try {
      this.current = this.#read({ ...environment, ARC_CONFIG: file });
    } catch (error) {
      this.metrics.reloadFailed.set(1);
      const cause = error instanceof Error ? error.message : String(error);
      this.log.error({ file, cause }, 'arc.yml was not reloaded, and the old rules still hold');
      return audit({ kind: 'reload', user: '', outcome: 'refused' });
    }
    const changes = changesBetween(before, this.current);
    this.#noteTaken();
    this.onReload?.(this.current);
    if (this.current.file) this.log.info({ file, changes }, 'arc.yml was reloaded');
    else this.log.warn('there is no arc.yml to reload; other settings need a restart');
    return audit({ kind: 'reload', user: '', outcome: changes.length > 0 ? 'changed' : 'unchanged', changes });
  }

  #read(environment: Environment): Config {
    const config = parseConfig(environment);
    const dropped = droppedProtection(this.current, config);
    if (dropped.length > 0) throw new SetupError(['The file may be cut short.', ...dropped].join(' '));
    return config;
  }

  #noteTaken(): void {
    const { apps, accounts } = this.current;
    const digest = createHash('sha256')
      .update(JSON.stringify([apps, accounts]))
      .digest();
    this.metrics.rulesHash.set(digest.readUInt32BE());
    this.metrics.reloadFailed.set(0);
  }
}
