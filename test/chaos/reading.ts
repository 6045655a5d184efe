import type { SeenMessage } from '../../src/sandbox/slack/index.js';
import { endsReply } from '../reply-end.js';

/** One reply, as a reader tells it from the next: messages of text, down to the one that ends it. */
export interface Reply {
  pages: string[];
  ending: 'answered' | 'stopped' | 'failed' | 'unfinished';
  last: SeenMessage;
}

/** How an Undo says that it changed nothing. */
export const NOT_CARRIED_OUT = /othing was restored|held up for over/;

/** The head of a request for a release. */
export const REQUEST =
  /(?:to release|released) .* to “(?<deployment>[^”]+)” of .*\n(?<to>“[^”]+”) in place of (?<from>.+)$/m;

/** All that a message shows besides Markdown. */
export function trimmings(message: SeenMessage): string {
  return JSON.stringify(message.blocks.filter((block) => block.type !== 'markdown'));
}

export function offers(message: SeenMessage, label: string): boolean {
  return message.buttons.some((button) => button.label === label);
}

export function isAboutRemoval({ fromBot, text }: SeenMessage): boolean {
  return fromBot && text.startsWith('The bot can no longer write');
}

/** It ended because its person's grant had. Another reply follows when they have signed in. */
export function awaitsSignIn({ last }: Reply): boolean {
  return /sign-in of the person who asked (has )?ended/.test(trimmings(last));
}

/** The same for all pages of one thing, and for a message that had to be posted again. */
export function panelOf(message: SeenMessage): string | undefined {
  return /"block_id":"arc:([^:]+):/.exec(trimmings(message))?.[1];
}

/** The messages that begin with this heading, and those in which they are continued. */
export function pagesUnder(heading: RegExp, messages: SeenMessage[]): SeenMessage[] {
  const firsts = messages.filter(({ markdown }) => heading.test(markdown));
  const panels = firsts.flatMap((message) => panelOf(message) ?? []);
  return messages.filter((message) => firsts.includes(message) || panels.includes(panelOf(message) ?? ''));
}

export function repliesIn(messages: SeenMessage[]): Reply[] {
  const replies: Reply[] = [];
  let pages: string[] = [];
  // Receipts and previews begin with a heading, and the notice of a freeze's end with a sun. No scripted answer does.
  const others = pagesUnder(/^(###|☀️)/u, messages);
  for (const message of messages) {
    if (message.markdown && !others.includes(message) && !REQUEST.test(message.text)) pages.push(message.markdown);
    const rest = trimmings(message);
    if (!endsReply(message)) continue;
    const ending = rest.includes('⏹') ? 'stopped' : /⚠️|already had this result/.test(rest) ? 'failed' : 'answered';
    replies.push({ pages, ending, last: message });
    pages = [];
  }
  if (pages.length > 0) replies.push({ pages, ending: 'unfinished', last: messages.at(-1)! });
  return replies;
}

/** Whether the pages are `text`, or with `partly` its beginning. Only a page break may add or drop anything. */
export function shows(pages: string[], text: string, partly = false): boolean {
  let rest = text;
  let isInCode = false;
  for (const [index, page] of pages.entries()) {
    const isLast = index === pages.length - 1;
    // Code that runs over a break is closed before it and opened again after it.
    const own: string = (isInCode ? page.replace(/^```\w*\n/, '') : page).trimEnd();
    isInCode = !rest.startsWith(own) && (partly || !isLast);
    const part = isInCode ? own.replace(/\n?```$/, '') : own;
    if (!rest.startsWith(part)) return false;
    rest = rest.slice(part.length).replace(/^ *\n+/, '');
  }
  return partly || rest === '';
}
