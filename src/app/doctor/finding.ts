export interface Finding {
  /** `note` is a warning that somebody can act on, and does not fail the run. Nobody need act on an `aside`. */
  level: 'ok' | 'aside' | 'note' | 'fail';
  /** Names the check, such as `slack.token`. A report holds this, `subject` and `cause`, and none of the words. */
  code: string;
  /** Which one, where a check is made for several things, such as a permission. */
  subject?: string;
  /** Google's status or Slack's code. */
  cause?: string;
  text: string;
  fix?: string;
  /** A passed check in a few words, for the line that it shares with others. */
  brief?: string;
}

export interface Check {
  ok: (text: string, brief?: string) => Finding;
  aside: (text: string, more?: string, cause?: string) => Finding;
  note: (text: string, fix: string, cause?: string) => Finding;
  fail: (text: string, fix: string, cause?: string) => Finding;
}

/** Words that stand in the source. A `string`, or a template with one in it, does not compile. */
type Literal<T extends string> = Record<never, never> extends Record<T, unknown> ? never : T;

/** Makes the findings of one check. Its names go into reports, so they cannot come from settings or answers. */
export function check<Code extends string, Subject extends string = 'none'>(
  code: Code & Literal<Code>,
  subject?: Subject & Literal<Subject>,
): Check {
  const problem =
    (level: Finding['level']) =>
    (text: string, fix?: string, cause?: string): Finding => ({ level, code, subject, cause, text, fix });
  return {
    ok: (text, brief) => ({ level: 'ok', code, subject, text, brief }),
    aside: problem('aside'),
    note: problem('note'),
    fail: problem('fail'),
  };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : 'unknown error';
}
