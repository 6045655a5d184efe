import { appsMeant, onlyApp } from '../../conversation/command-app.js';
import type { Access, Call, Command } from '../../conversation/command.js';
import { deploymentTitle } from '../../google/deployments.js';
import { lastSegment } from '../../google/names.js';
import type { Deployment } from '../../google/studio.js';
import type { Visitor } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { ensureSignedIn } from '../../runtime/signed-in.js';
import { optional, reach } from '../../studio/app.js';
import { readDeployments } from '../../studio/deployments/seen.js';
import { oneLine } from '../../ui/blocks.js';
import { bareName, bareWords, isQuestion, named, typedWords } from '../../ui/normalise.js';
import { accessToRead, leadingApp } from '../apps/index.js';

// Reads `[app] [deployment]: note`, which follows a command's word.

const MOST_NAME_CHARS = 80;
/** The note stays as typed, so this is looked for before anything is normalised. */
const BEFORE_NOTE = /(?:^|\s)[-–—]+\s|(?:^|\s):|[:,،][*_~]*(?:\s|$)|[：，、]/u;
/** A ticket needs no colon before it. In capitals, since `line-2` may be a deployment. */
const TICKET = /(?:^|\s)([A-Z][A-Z\d]+-\d+|#\d+|https?:\/\/(?!\S*\/apps\/)\S+)(?:\s|$)/;

/** As in "it to the phone line now". */
const FILLER_BEFORE = /^(?:it|this|to|on|the|now|please|)$/;
const FILLER_AFTER = /^(?:now|please|)$/;

/** `deployment` is empty if none is named. */
export interface Named {
  app?: string;
  deployment: string;
  note?: string;
}

type Typed = Pick<Call, 'typed' | 'visitor'>;

function apart(typed: string): [head: string, note?: string] {
  const [mark, ticket] = [BEFORE_NOTE.exec(typed), TICKET.exec(typed)];
  if (ticket && ticket.index < (mark?.index ?? Infinity))
    return [typed.slice(0, ticket.index), typed.slice(ticket.index)];
  return mark ? [typed.slice(0, mark.index), typed.slice(mark.index + mark[0].length)] : [typed];
}

function deploymentIn(words: string[]): string {
  const first = words.findIndex((word) => !FILLER_BEFORE.test(bareWords(word)));
  const last = words.findLastIndex((word) => !FILLER_AFTER.test(bareWords(word)));
  return first < 0 ? '' : bareName(words.slice(first, last + 1).join(' '));
}

export async function readNamed(lane: LaneContext, { typed, visitor }: Typed): Promise<Named> {
  const [head, rest = ''] = apart(typed);
  const note = bareWords(rest) === 'please' ? undefined : rest.trim() || undefined;
  const words = typedWords(head);
  const { app, count } = await leadingApp(lane, visitor, words);
  const pasted = app && /\/deployments\/([\w.-]+)/.exec(bareName(words[0] ?? ''))?.[1];
  return { app, deployment: pasted ?? deploymentIn(words.slice(count)), note };
}

/** By id, or else by name. */
export function matchingDeployments(all: Deployment[], wanted: string): Deployment[] {
  const byId = all.filter(({ name }) => lastSegment(name) === wanted);
  return byId.length > 0 ? byId : named(all, wanted, (each) => [lastSegment(each.name), deploymentTitle(each)]);
}

/** Undefined if Google does not say in time. It tells nobody what the app has, so it may come before their access is checked. */
async function isDeploymentOf(
  lane: LaneContext,
  name: string,
  wanted: string,
  { cause, bars }: Visitor,
): Promise<boolean | undefined> {
  const app = reach(lane, name, cause.principal);
  if (bars.appPerson || !app.settings.apps.includes(name)) return false;
  await ensureSignedIn(lane, cause);
  const all = await optional(app, 'the deployments', readDeployments(app));
  return all && matchingDeployments(all, wanted).length > 0;
}

type Target = Pick<Call<Named>, 'typed' | 'visitor' | 'apps' | 'parts'>;

/** Whether the words name nothing but an app and one of its deployments. */
export async function namesExactly(lane: LaneContext, { typed, visitor, apps, parts }: Target): Promise<boolean> {
  const { app, deployment } = parts;
  if (isQuestion(typed) || deployment.length > MOST_NAME_CHARS) return false;
  if (!deployment) return true;
  const found = await Promise.all((app ? [app] : apps).map((each) => isDeploymentOf(lane, each, deployment, visitor)));
  return found.includes(true);
}

/**
 * A sentence that names neither an app nor a deployment is a question, as in "release notes for last week". Up to
 * `mostWords` words are taken for a mistyped name, since Arc must not be asked to deploy or restore by mistake.
 */
export async function namesTarget(lane: LaneContext, call: Target, mostWords: number): Promise<boolean> {
  const { app, deployment } = call.parts;
  return !isQuestion(call.typed) && (!!app || deployment.split(' ').length <= mostWords || namesExactly(lane, call));
}

/** For the words after a command's in a thread, where only an exact name makes them a command. */
export async function namedInThread(
  lane: LaneContext,
  word: string,
  typed: string,
  visitor: Visitor,
): Promise<(Named & { app: string }) | undefined> {
  if (isQuestion(typed)) return undefined;
  const [parts, apps] = await Promise.all([readNamed(lane, { typed, visitor }), appsMeant(lane)]);
  if (!(await namesExactly(lane, { typed, visitor, apps, parts }))) return undefined;
  return { ...parts, app: parts.app ?? onlyApp(lane, { word, apps }) };
}

type May = 'ask' | 'decide';

/** An app that nobody has chosen here is for its editors. */
export async function accessTo(lane: LaneContext, may: May, app: string, chosen: string[] = []): Promise<Access> {
  const access = await accessToRead(lane, app, chosen);
  return access.may === 'edit' && may !== 'decide' ? access : { ...access, may };
}

/** What the commands that take `[app] [deployment]: note` have in common. */
export function targeting(
  may: May,
  mostWords: number,
): Pick<Command<Named>, 'may' | 'takesNote' | 'parse' | 'fits' | 'isMeant' | 'access'> {
  return {
    may,
    takesNote: true,
    parse: readNamed,
    fits: (lane, call) => namesTarget(lane, call, mostWords),
    isMeant: namesExactly,
    access: (desk, call) => accessTo(desk, may, call.parts.app ?? onlyApp(desk, call)),
  };
}

export function quotedTitle(deployment: Deployment): string {
  return `“${oneLine(deploymentTitle(deployment), 80)}”`;
}
