import { channelApp } from '../../conversation/channel-app.js';
import type { Access, Call } from '../../conversation/command.js';
import type { Desk } from '../../conversation/desk.js';
import { deploymentTitle } from '../../google/deployments.js';
import { lastSegment } from '../../google/names.js';
import type { Deployment } from '../../google/studio.js';
import { Refused, type Visitor } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { optional, reach } from '../../studio/app.js';
import { readDeployments } from '../../studio/deployments/seen.js';
import { say } from '../../ui/answers.js';
import { lettersOf, oneLine } from '../../ui/blocks.js';
import { accessToRead, matchingApps } from '../apps/index.js';

// Reads `[app] [deployment]: note`, which follows a command's word.

const MOST_APP_WORDS = 6;
const MOST_NAME_CHARS = 80;
const BEFORE_NOTE = /(?:^|\s)[-–—]+\s|(?:^|\s):|[:,](?:\s|$)|：/u;
/** A ticket needs no colon before it. In capitals, since `line-2` may be a deployment. */
const TICKET = /(?:^|\s)([A-Z][A-Z\d]+-\d+|#\d+|https?:\/\/(?!\S*\/apps\/)\S+)(?:\s|$)/;

/** As in "it to the phone line now". */
const FILLERS = /^(?:(?:it|this|to|on|the|now|please)(?:\s+|$))+|(?:\s+(?:now|please))+$/gi;

/** `deployment` is empty if none is named. */
export interface Named {
  app?: string;
  deployment: string;
  note?: string;
}

function unquoted(text: string): string {
  return text.replace(/^[\s`"'“‘<]+|[\s`"'”’>.!]+$/g, '');
}

function apart(typed: string): [head: string, note?: string] {
  const [mark, ticket] = [BEFORE_NOTE.exec(typed), TICKET.exec(typed)];
  if (ticket && ticket.index < (mark?.index ?? Infinity))
    return [typed.slice(0, ticket.index), typed.slice(ticket.index)];
  return mark ? [typed.slice(0, mark.index), typed.slice(mark.index + mark[0].length)] : [typed];
}

export async function readNamed(lane: LaneContext, call: Pick<Call, 'typed' | 'visitor'>): Promise<Named> {
  const [head, rest] = apart(call.typed);
  const note = rest?.replace(/^\s*please\W*$/i, '').trim() || undefined;
  const words = head.split(/\s+/).filter(Boolean);
  const deploymentIn = (parts: string[]): string => unquoted(unquoted(parts.join(' ')).replace(FILLERS, ''));
  for (let count = Math.min(words.length, MOST_APP_WORDS); count > 0; count--) {
    const argument = unquoted(words.slice(0, count).join(' '));
    const [app, another] = await matchingApps(lane, { ...call, argument });
    if (another) throw new Refused(say('Several apps have that name. Use one of those that /arc apps lists.'));
    const pasted = /\/deployments\/([\w.-]+)/.exec(argument)?.[1];
    if (app) return { app: app.name, deployment: pasted ?? deploymentIn(words.slice(count)), note };
  }
  return { deployment: deploymentIn(words), note };
}

/** By id, or else by name, whatever its case and punctuation. */
export function matchingDeployments(all: Deployment[], wanted: string): Deployment[] {
  const byId = all.filter(({ name }) => lastSegment(name) === wanted);
  const fits = (name: string): boolean => lettersOf(name.normalize()) === (lettersOf(wanted.normalize()) || undefined);
  return byId.length > 0 ? byId : all.filter((each) => fits(lastSegment(each.name)) || fits(deploymentTitle(each)));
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
  const all = await optional(app, 'the deployments', readDeployments(app));
  return all && matchingDeployments(all, wanted).length > 0;
}

/**
 * A sentence that names neither an app nor a deployment is a question, as in "release notes for last week". Up to
 * `mostWords` words are taken for a mistyped name, since Arc must not be asked to deploy or restore by mistake.
 */
export function namesTarget(mostWords: number): (desk: Desk, call: Call) => Promise<boolean> {
  return async (desk, call) => {
    if (call.typed.trim().endsWith('?')) return false;
    const { app, deployment } = await readNamed(desk, call);
    if (app || deployment.split(' ').length <= mostWords) return true;
    return !!(await isDeploymentOf(desk, await channelApp(desk), deployment, call.visitor));
  };
}

/** For the words after a command's in a thread, where only an exact name makes them a command. */
export async function namedInThread(
  lane: LaneContext,
  typed: string,
  visitor: Visitor,
): Promise<(Named & { app: string }) | undefined> {
  if (typed.trim().endsWith('?')) return undefined;
  const { app = visitor.app.name, deployment, note } = await readNamed(lane, { typed, visitor });
  const isNamed =
    !deployment || (deployment.length <= MOST_NAME_CHARS && (await isDeploymentOf(lane, app, deployment, visitor)));
  return isNamed ? { app, deployment, note } : undefined;
}

type May = 'use' | 'ask' | 'decide';

/** By the rules of the app that is named, or else the channel's. An app that nobody has chosen here is for its editors. */
export async function accessTo(lane: LaneContext, may: May, app?: string, chosen: string[] = []): Promise<Access> {
  const access = await accessToRead(lane, app, chosen);
  return access.may === 'edit' && may !== 'decide' ? access : { ...access, may };
}

export function accessFor(may: May): (desk: Desk, call: Call) => Promise<Access> {
  return async (desk, call) => accessTo(desk, may, (await readNamed(desk, call)).app);
}

export function quotedTitle(deployment: Deployment): string {
  return `“${oneLine(deploymentTitle(deployment), 80)}”`;
}
