import type { z } from 'zod';
import type { Unknowns } from '../process/unknowns.js';
import { unreadable } from './error.js';
import { survey, type Report } from './survey.js';

/** Every answer of Google's is read here, so that whatever is new or unreadable in it gets noted. */
export class Reader {
  constructor(private readonly unknowns?: Pick<Unknowns, 'note'>) {}

  readonly note: Report = (kind, path, type) => this.unknowns?.note({ from: 'google', kind, path, type });

  /** `root` begins each path, and so must hold no name. */
  survey(root: string, schema: z.ZodType, raw: unknown): void {
    if (this.unknowns) survey(schema, raw, root, this.note);
  }

  /** Throws a GoogleError for what does not fit. */
  read<T>(root: string, schema: z.ZodType<T>, raw: unknown): T {
    return this.#read(root, schema, raw, 'refused');
  }

  /** The same for the answer to a write, which has probably taken effect. */
  written<T>(root: string, schema: z.ZodType<T>, raw: unknown): T {
    return this.#read(root, schema, raw, 'unknown');
  }

  #read<T>(root: string, schema: z.ZodType<T>, raw: unknown, outcome: 'refused' | 'unknown'): T {
    this.survey(root, schema, raw);
    const parsed = schema.safeParse(raw);
    if (!parsed.success) throw unreadable(outcome);
    return parsed.data;
  }
}
