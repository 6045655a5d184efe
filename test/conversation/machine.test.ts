import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  deliveryOf,
  endingOf,
  next,
  statusSchema,
  type Status,
  type TurnEvent,
} from '../../src/conversation/reply/machine.js';

const event = fc.constantFrom<TurnEvent>(
  ...(['goAhead', 'sessionBusy', 'sending', 'notSent', 'accepted', 'settled', 'finished'] as const).map((kind) => ({
    kind,
  })),
  { kind: 'finished', failure: { source: 'bot', reason: 'BUSY' } },
  { kind: 'stop', stop: { cause: { kind: 'withdrawn' }, dropped: [], cancel: 'asked' } },
  { kind: 'cancelFailed', cancel: 'failed' },
);

test('in any order of events, a request is sendable again only if it certainly did not leave, and an end is final', () => {
  fc.assert(
    fc.property(fc.array(event, { maxLength: 12, size: 'max' }), (events) => {
      let status: Status = { state: 'queued' };
      expect(statusSchema.parse(status)).toEqual(status);
      for (const each of events) {
        const after = statusSchema.parse(next(status, each));
        if (deliveryOf(status) === 'accepted') expect(deliveryOf(after)).toBe('accepted');
        if (deliveryOf(status) === 'doubtful' && each.kind !== 'notSent') expect(deliveryOf(after)).not.toBe('unsent');
        if (endingOf(status)) expect(endingOf(after)?.kind).toBe(endingOf(status)?.kind);
        if (status.state === 'ended') expect(after).toEqual(status);
        status = after;
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
