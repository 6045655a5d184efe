import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Behaviour } from './behaviour.js';
import type { TurnRecord } from './records.js';
import { blank, changedFields, collectionOf, typeOf, type Resource } from './resource.js';
import type { Share } from './served.js';
import type { Version } from './version.js';
import { timestamp, type Json } from './wire.js';

export interface Changelog {
  name: string;
  author: string;
  displayName: string;
  description: string;
  resource: string;
  resourceType: string;
  action: 'Create' | 'Update' | 'Delete' | 'Restore';
  originalResource?: Json;
  newResource?: Json;
  dependentResources?: Json[];
  createTime: string;
  sequenceNumber: string;
}

/** What brought a change about. `call` is a request to the API, such as saving a version or moving a deployment. */
export type Cause =
  { kind: 'turn'; turn: TurnRecord } | { kind: 'console' | 'call' } | { kind: 'restore'; version: string };

/** The truth about a changelog entry, which the API never tells. */
export interface Happening {
  entry: Changelog;
  cause: Cause;
  /** False for a saved, relabelled or deleted version, an evaluation run, and an update that left everything as it was. */
  isChange: boolean;
  /** The version whose restore first took it out of the draft. */
  discardedBy?: string;
  /** What a deployment served on either side of its change. Nothing before it is created, or after it is deleted. */
  served?: { before: Share[]; after: Share[] };
  /** The version that was saved, relabelled or deleted, with all that it held. */
  version?: Version;
}

function appUpdate(before: Json, after: Json): string {
  const names = changedFields(before, after).map((field) => field.replace(/[A-Z]/g, '_$&').toLowerCase());
  return `Update app fields: ${names.join(', ')}`;
}

/** An app's changelog, and the truth behind each entry. */
export class History {
  readonly changelogs: Changelog[] = [];
  /** Who really changed what, in step with `changelogs`. */
  readonly history: Happening[] = [];
  readonly #visibleAtMs = new Map<Changelog, number>();

  constructor(
    readonly name: string,
    protected readonly behaviour: Behaviour,
  ) {}

  /** A version by its full name, even one that has been deleted. */
  everSaved(name: string): Version | undefined {
    return this.history.findLast(({ version }) => version?.name === name)?.version;
  }

  log(
    path: string,
    before: Resource | undefined,
    after: Resource | undefined,
    author: string,
    cause: Cause = { kind: 'console' },
    truth: Pick<Happening, 'served' | 'version'> = {},
  ): Changelog {
    const action = after ? (before ? 'Update' : 'Create') : 'Delete';
    const { name: resource, displayName } = after ?? before ?? blank(this.name, path);
    const entry: Changelog = {
      name: `${this.name}/changelogs/${randomUUID()}`,
      author,
      displayName,
      description:
        path === 'app' && before && after ? appUpdate(before, after) : `${action} ${typeOf(path)} ${displayName}`,
      resource,
      resourceType:
        this.behaviour.typeSpelling === 'UPPER_SNAKE'
          ? typeOf(path)
              .replace(/(?<=.)[A-Z]/g, '_$&')
              .toUpperCase()
          : typeOf(path),
      action,
      originalResource: before,
      newResource: after,
      createTime: timestamp(),
      sequenceNumber: String(this.changelogs.length + 1),
    };
    this.changelogs.push(entry);
    const isBookkeeping = ['versions', 'evaluationRuns'].includes(collectionOf(path));
    this.history.push({ entry, cause, isChange: !isBookkeeping && !isDeepStrictEqual(before, after), ...truth });
    const delayMs = this.behaviour.changelogDelayMs;
    if (delayMs > 0) this.#visibleAtMs.set(entry, Date.now() + delayMs);
    return entry;
  }

  isListed(entry: Changelog): boolean {
    return (this.#visibleAtMs.get(entry) ?? 0) <= Date.now();
  }

  /** Lists every delayed changelog entry now, so that a test need not wait for them. */
  flushChangelog(): void {
    this.#visibleAtMs.clear();
  }

  protected clearHistory(): void {
    this.flushChangelog();
    this.changelogs.length = this.history.length = 0;
  }
}
