import { RecordKind } from '../../../runtime/records.js';
import type { Services } from '../../../runtime/services.js';
import { READER_KIND, readerOf, type Source } from '../mail.js';
import { readerRecord } from './feed-reader.js';

const READERS = new RecordKind('lane', readerRecord, READER_KIND);
const SOURCES: Source[] = ['changes', 'runs'];

/** For each watched app, when its feed last had all the news. A feed that is stuck stores no later time. */
export async function feedsRead({
  store,
  mail,
  settings,
}: Pick<Services, 'store' | 'mail' | 'settings'>): Promise<{ app: string; reads: Source; at: number }[]> {
  const feeds = settings.apps.map(async (app) => {
    const record = await READERS.get(store.records, readerOf(mail, app));
    if (!record?.watchers.length) return [];
    return SOURCES.map((reads) => ({ app, reads, at: record[reads].caughtUpAt ?? record.since }));
  });
  return (await Promise.all(feeds)).flat();
}
