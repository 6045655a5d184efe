import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { z } from 'zod';
import { SetupError } from '../../process/setup-error.js';
import type { Row } from '../../store/contents.js';

// A backup is gzip, whose checksum shows any change, around lines of JSON: a header, the rows, and their number.

const KIND = 'arc-slack backup';
const BATCH = 200;
const OPENING = JSON.stringify({ kind: KIND }).slice(0, -1);

const headerSchema = z.object({
  kind: z.literal(KIND),
  format: z.int().min(1),
  takenAt: z.number(),
  wasInUse: z.boolean(),
});
export type Header = Omit<z.output<typeof headerSchema>, 'kind'>;

const [text, time] = [z.string(), z.number()];
const lineSchema: z.ZodType<Row | number> = z.union([
  z.tuple([z.literal('record'), text, text, time.nullable()]),
  z.tuple([z.literal('seen'), text, text, time]),
  z.tuple([z.literal('item'), text, text, text, time]),
  z.tuple([z.literal('entry'), text, text, text, time.nullable()]),
  z.tuple([z.literal('claim'), text, text, time]),
  z.tuple([z.literal('unfinished'), text]),
  z.number(),
]);

const lineOf = (value: unknown): string => `${JSON.stringify(value)}\n`;

export async function* encode(header: Header, rows: AsyncIterable<Row[]>): AsyncGenerator<string> {
  let count = 0;
  yield lineOf({ kind: KIND, ...header });
  for await (const batch of rows) {
    count += batch.length;
    yield batch.map(lineOf).join('');
  }
  yield lineOf(count);
}

/** Not `readline`, which also ends a line at characters that JSON leaves as they are. */
async function* linesIn(path: string): AsyncGenerator<string> {
  const unpacked = pipeline(createReadStream(path), createGunzip(), () => undefined).setEncoding('utf8');
  let rest = '';
  let hasOpened = false;
  for await (const chunk of unpacked as AsyncIterable<string>) {
    const [first = '', ...others] = chunk.split('\n');
    rest += first;
    // Or a large archive with no line's end would be read whole.
    if (!hasOpened && !OPENING.startsWith(rest.slice(0, OPENING.length))) return;
    hasOpened = true;
    for (const next of others) {
      yield rest;
      rest = next;
    }
  }
}

export class NoBackup extends SetupError {}

function isAboutFile(error: unknown): error is Error {
  return error instanceof Error && 'syscall' in error;
}

/** Throws `NoBackup` unless the file begins as one. */
export async function readHeader(path: string): Promise<Header> {
  try {
    for await (const line of linesIn(path)) return headerSchema.parse(JSON.parse(line));
  } catch (error) {
    if (isAboutFile(error)) throw new SetupError(`Cannot read ${path}: ${error.message}.`);
  }
  throw new NoBackup(
    `${path} is not a backup of arc-slack, or is damaged. Use a file that "backup" wrote, copied in binary mode.`,
  );
}

/** Throws, at its end at the latest, unless the file is whole. */
export async function* readRows(path: string): AsyncGenerator<Row[]> {
  const batch: Row[] = [];
  let count = -1;
  let stated: number | undefined;
  try {
    for await (const line of linesIn(path)) {
      if (count++ < 0) continue;
      const parsed = lineSchema.parse(JSON.parse(line));
      if (typeof parsed === 'number') stated = parsed;
      else if (batch.push(parsed) === BATCH) yield batch.splice(0);
    }
  } catch (error) {
    if (isAboutFile(error)) throw new SetupError(`Cannot read ${path}: ${error.message}.`);
    stated = undefined;
  }
  if (stated !== count - 1)
    throw new SetupError(`${path} is cut short or damaged. Copy it again in binary mode, or use another backup.`);
  yield batch;
}
