import { isDeepStrictEqual } from 'node:util';
import { exactDiff } from '../diff/diff.js';
import { MASK } from '../diff/secrets.js';
import { byType, type Difference } from './compare.js';
import { contentOf, hashOf, mapGently, referencesOf, type Resource } from './snapshot.js';
import { partResource, shownValue, type Parted } from './stage-settings.js';
import { STAND_IN } from './stage-text.js';

// Compares the drafts of two apps, such as dev and prod. Their ids have nothing in common, so all goes by display name.

const MOST_DIFF_CHARS = 1_000_000;

export type Named = Pick<Resource, 'type' | 'name'>;

export interface Staged extends Named, Parted {
  /** Of what stages share. */
  digest: string;
  /** The keys of the resources that it names. */
  uses: string[];
}

/** A draft's resources by key. Several under one key have the same name. */
export type Stage = Map<string, Staged[]>;

/** What the second app would have to do to be like the first. `path` is the resource's key. */
export interface StageDifference extends Difference {
  /** The digests of the resource in the second app and in the first. Empty where there is none. */
  now: string;
  wanted: string;
  /** The keys of the differences without which this one would leave a reference dangling. */
  needs: string[];
  /** The stage settings that it calls for, and that the second app lacks. */
  toSet: string[];
  /** It adds a line that holds a secret, or a reference to a name that several resources have. */
  obstacle?: 'secret' | 'ambiguous';
}

/** A stage setting that differs, with what each app has. */
export interface Apart extends Named {
  field: string;
  from?: string;
  to?: string;
}

export interface StageComparison {
  differences: StageDifference[];
  apart: Apart[];
  ambiguous: Named[];
}

function keyOf({ type, name }: Named): string {
  return type === 'App' ? 'the app' : `${type.toLowerCase()} ${name.normalize()}`;
}

export async function stageOf(app: string, resources: Resource[]): Promise<Stage> {
  const keys = new Map(resources.map((each) => [each.path, keyOf(each)]));
  const stage: Stage = new Map();
  await mapGently(resources, (resource) => {
    const { type, name } = resource;
    const named =
      type === 'App' ? resource : { ...resource, body: { ...resource.body, displayName: name.normalize() } };
    const parted = partResource(type, contentOf(app, named, keys));
    const uses = referencesOf(app, resource).flatMap((path) => keys.get(path) ?? []);
    const staged = { type, name, ...parted, digest: hashOf(JSON.stringify(parted.shared)), uses };
    stage.set(keyOf(resource), [...(stage.get(keyOf(resource)) ?? []), staged]);
  });
  return stage;
}

function settingsApart(source: Staged, target: Staged): Apart[] {
  const { type, name } = target;
  return [...new Set([...source.settings.keys(), ...target.settings.keys()])].flatMap((field) => {
    const [from, to] = [source.settings.get(field), target.settings.get(field)];
    return isDeepStrictEqual(from?.values, to?.values)
      ? []
      : { type, name, field, from: from && shownValue(from), to: to && shownValue(to) };
  });
}

/** A setting that the second app merely goes without is its own affair. One inside something new has to be set. */
function settingsToSet(source: Staged, target: Staged | undefined, addsAddress: boolean): string[] {
  return [...source.settings].flatMap(([field, { values, within }]) => {
    const holder = within.findLast((each) => source.fields.has(each)) ?? '';
    const mayGain = field.endsWith('(addresses)') ? addsAddress : holder.includes('[]');
    const gains = mayGain && values.length > (target?.settings.get(field)?.values.length ?? 0);
    return !target?.fields.has(holder) || gains ? field : [];
  });
}

export async function compareStages(from: Stage, to: Stage): Promise<StageComparison> {
  const keys = [...new Set([...from.keys(), ...to.keys()])];
  const twins = (key: string): Staged | undefined => from.get(key)?.[1] ?? to.get(key)?.[1];
  const pairs = keys
    .filter((key) => !twins(key))
    .map((key) => ({ key, source: from.get(key)?.[0], target: to.get(key)?.[0] }));

  function differenceOf({ key, source, target }: (typeof pairs)[number]): StageDifference[] {
    const shown = target ?? source;
    if (!shown || source?.digest === target?.digest) return [];
    const { type, name } = shown;
    const common = { path: key, type, name, now: target?.digest ?? '', wanted: source?.digest ?? '' };
    if (!source) {
      const users = pairs.filter((each) => each.target?.uses.includes(key)).map((each) => each.key);
      return [{ ...common, action: 'Delete', diff: '', needs: users, toSet: [] }];
    }
    const diff = exactDiff(target?.shared, source.shared, MOST_DIFF_CHARS);
    const gained = source.uses.filter((each) => !target?.uses.includes(each));
    const adds = (text: string): boolean =>
      diff.split('\n').some((line) => line.startsWith('+') && line.includes(text));
    const obstacle = adds(MASK) ? 'secret' : gained.some(twins) ? 'ambiguous' : undefined;
    const needs = gained.filter((each) => !to.has(each));
    return [
      {
        ...common,
        action: target ? 'Update' : 'Create',
        diff,
        needs,
        toSet: settingsToSet(source, target, adds(STAND_IN)),
        obstacle,
      },
    ];
  }

  const deletesLast = (a: Difference, b: Difference): number =>
    Number(a.action === 'Delete') - Number(b.action === 'Delete');
  return {
    differences: (await mapGently(pairs, differenceOf)).flat().toSorted((a, b) => deletesLast(a, b) || byType(a, b)),
    apart: pairs.flatMap(({ source, target }) => (source && target ? settingsApart(source, target) : [])),
    ambiguous: keys.flatMap((key) => twins(key) ?? []).map(({ type, name }) => ({ type, name })),
  };
}
