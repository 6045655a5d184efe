import iconv from 'iconv-lite';

/** Unicode, and what Windows and its spreadsheets write around the world. Each rarer one makes a short text harder to tell. */
const ENCODINGS = [
  ['utf-8', 'utf-8-sig', 'utf-16', 'utf-16-le', 'utf-16-be'],
  ['cp1250', 'cp1251', 'cp1252', 'cp1253', 'cp1254', 'cp1255', 'cp1256'],
  ['cp874', 'cp932', 'cp949', 'gb18030', 'big5hkscs'],
].flat();
/** Arc reads no more of a text file than this. */
export const MOST_READ_CHARS = 262_144;
/** A character takes up to four bytes. */
const EXAMINED_BYTES = 4 * MOST_READ_CHARS;

export function isLongerThanArcReads(utf8: Buffer): boolean {
  return utf8.length > EXAMINED_BYTES || Array.from(utf8.toString()).length > MOST_READ_CHARS;
}

/** The same words in UTF-8. Undefined if the bytes are not text. */
export async function asUtf8(bytes: Buffer): Promise<Buffer | undefined> {
  // Its models take memory, which a bot that is sent no text files need not spend.
  const { chardet } = await import('jschardet');
  const { encoding } = chardet.detect(bytes, {
    includeEncodings: ENCODINGS,
    maxBytes: EXAMINED_BYTES,
    preferSuperset: true,
  });
  return encoding ? Buffer.from(iconv.decode(bytes, encoding.replace(/-sig$/i, ''))) : undefined;
}
