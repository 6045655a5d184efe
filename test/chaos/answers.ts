import type { SeenMessage, SlackSandbox } from '../../src/sandbox/slack/index.js';

/** What a DM says that it is about, if it stands in for a private answer. */
function aboutOf({ blocks }: SeenMessage): string {
  return /"About [^"]*"/.exec(JSON.stringify(blocks.at(-1) ?? ''))?.[0] ?? '';
}

export function isLateAnswer(message: SeenMessage): boolean {
  return aboutOf(message) !== '';
}

/** All that a person was told alone, oldest first. An answer that came late, by DM, is put where it says it belongs. */
export function answersTo(slack: SlackSandbox, user: string): SeenMessage[] {
  const late = slack.history(slack.dm(user)).flatMap((message) => {
    const about = aboutOf(message);
    const [, inChannel, seconds, micros] = /archives\/(\w+)\/p(\d+)(\d{6})\|/.exec(about) ?? [];
    const channel = inChannel ?? /<#(\w+)>/.exec(about)?.[1];
    return channel ? [{ ...message, channel, threadTs: seconds && `${seconds}.${micros}`, onlyFor: user }] : [];
  });
  return [...slack.ephemerals(user), ...late].toSorted((a, b) => a.ts.localeCompare(b.ts));
}
