/** Selects a row's value as bytes: libsql aborts the whole process on text that is not UTF-8. */
export const VALUE = 'CAST(value AS BLOB) AS bytes';

export interface ValueRow {
  id: string;
  bytes: ArrayBuffer;
}

export function textOf({ bytes }: Pick<ValueRow, 'bytes'>): string {
  return Buffer.from(bytes).toString();
}
