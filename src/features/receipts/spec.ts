import { z } from 'zod';
import { defineSpec } from '../../runtime/spec.js';
import { receiptNews } from '../../studio/news.js';
import { delaySchema, discardedSchema, receiptSchema } from '../../studio/receipt.js';

export const RECEIPTS = defineSpec({
  name: 'receipts',
  uses: [],
  panel: z.discriminatedUnion('type', [receiptSchema, delaySchema, discardedSchema]),
  entry: receiptNews,
});
