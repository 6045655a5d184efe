/** `note` is worth knowing but does not fail the run. */
export interface Finding {
  level: 'ok' | 'note' | 'fail';
  text: string;
  fix?: string;
}

export const ok = (text: string): Finding => ({ level: 'ok', text });
export const note = (text: string, fix?: string): Finding => ({ level: 'note', text, fix });
export const fail = (text: string, fix: string): Finding => ({ level: 'fail', text, fix });

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : 'unknown error';
}
