import { channelApp } from '../../conversation/channel-app.js';
import type { Access, Call } from '../../conversation/command.js';
import type { Desk } from '../../conversation/desk.js';
import { deploymentTitle } from '../../google/deployments.js';
import { lastSegment } from '../../google/names.js';
import type { Deployment } from '../../google/studio.js';
import { within } from '../../process/wait.js';
import { Refused } from '../../runtime/action.js';
import { reach } from '../../studio/app.js';
import { readDeployments } from '../../studio/deployments/seen.js';
import { say } from '../../ui/answers.js';
import { lettersOf, oneLine } from '../../ui/blocks.js';
import { accessToRead, matchingApps } from '../apps/index.js';

// Reads `[app] [deployment]: note`, which follows a command's word.

const MOST_APP_WORDS = 6;
const BEFORE_NOTE = /(?:^|\s)[-–—]+\s|(?:^|\s):|[:,](?:\s|$)|：/u;
/** A ticket needs no colon before it. In capitals, since `line-2` may be a deployment. */
const TICKET = /(?:^|\s)([A-Z][A-Z\d]+-\d+|#\d+|https?:\/\/(?!\S*\/apps\/)\S+)(?:\s|$)/;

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

export async function readNamed(desk: Desk, call: Call): Promise<Named> {
  const [head, rest] = apart(call.typed);
  const note = rest?.trim() || undefined;
  const words = head.split(/\s+/).filter(Boolean);
  const deploymentIn = (parts: string[]): string => unquoted(parts.join(' ').replace(/^(to|on) /i, ''));
  for (let count = Math.min(words.length, MOST_APP_WORDS); count > 0; count--) {
    const argument = unquoted(words.slice(0, count).join(' '));
    const [app, another] = await matchingApps(desk, { ...call, argument });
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

/** A sentence that names neither an app nor a deployment is a question, as in "release notes for last week". */
export async function namesTarget(desk: Desk, call: Call): Promise<boolean> {
  const { app, deployment } = await readNamed(desk, call);
  if (app || !/\s|\?$/.test(deployment)) return true;
  const { bars, cause } = call.visitor;
  if (bars.appPerson) return false;
  const own = reach(desk, await channelApp(desk), cause.principal);
  const reading = own.settings.apps.includes(own.name) ? readDeployments(own).catch(() => undefined) : undefined;
  const all = reading && (await within(own.timing.optionalReadMs, reading));
  // In doubt, two words are likelier a name, and Arc must not be asked to deploy by mistake.
  return all ? matchingDeployments(all, deployment).length > 0 : /^\S+\s\S*[^?]$/.test(deployment);
}

/** By the rules of the app that is named, or else the channel's. */
export function accessFor(may: 'use' | 'ask' | 'decide'): (desk: Desk, call: Call) => Promise<Access> {
  return async (desk, call) => {
    const access = await accessToRead(desk, (await readNamed(desk, call)).app);
    return access.may === 'edit' && may !== 'decide' ? access : { ...access, may };
  };
}

export function quotedTitle(deployment: Deployment): string {
  return `“${oneLine(deploymentTitle(deployment), 80)}”`;
}
