import type { Finding } from './finding.js';

const MARKS = { ok: '✓', aside: '·', note: '!', fail: '✗' };
const WIDTH = 80;

export function isProblem({ level }: Finding): boolean {
  return level === 'note' || level === 'fail';
}

/** A fix is never wrapped, as it may hold a command to paste. */
export function inFull({ level, text, fix }: Finding): string {
  return `${MARKS[level]} ${text}${fix ? `\n    ${fix.replaceAll('\n', '\n    ')}` : ''}`;
}

/** One line for the checks that passed, then each problem in full. A check that has a problem is not called passed. */
export function folded(title: string, findings: Finding[]): string[] {
  const problems = findings.filter(isProblem);
  const passed = findings.filter(({ code }) => !problems.some((problem) => problem.code === code));
  const unsure = findings.filter(({ level, brief }) => level === 'aside' && !brief).map(({ code }) => code);
  const [first, ...rest] = new Set(
    passed.flatMap(({ code, brief }) => (brief ? `${brief}${unsure.includes(code) ? ' (in part)' : ''}` : [])),
  );
  const lines = first ? [`${MARKS.ok} ${title}: ${first}`] : [];
  for (const brief of rest) {
    const line = `${lines.pop()},`;
    lines.push(...(line.length + brief.length + 2 <= WIDTH ? [`${line} ${brief}`] : [line, `    ${brief}`]));
  }
  return [...lines, ...problems.map(inFull)];
}

export function verdict(findings: Finding[]): string {
  const count = (wanted: Finding['level']): number => findings.filter(({ level }) => level === wanted).length;
  const failures = count('fail') > 0 ? `${count('fail')} to fix.` : 'Nothing to fix.';
  return count('note') > 0 ? `${failures} ${count('note')} to look at (!).` : failures;
}
