/** Arc remembers what it has read and written, and knows nothing of a restore. */
export function noteForArc(isCertain: boolean): string {
  return `(Note from the Slack bot: the app ${isCertain ? 'was' : 'may have been'} restored to an earlier version, which discarded recent changes. Read it again before you rely on them.)`;
}
