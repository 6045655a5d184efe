import { expect, test } from 'vitest';
import { world } from '../world.js';

test('an evaluation run is followed through a spell of 401s', async () => {
  const w = await world({ google: { script: (turn) => turn.operationResult || turn.runEvaluations({ stepMs: 10 }) } });
  let failures = 10;
  w.google.fault = ({ method }) =>
    method === 'operations.get' && failures-- > 0 ? { error: 'UNAUTHENTICATED' } : undefined;
  await w.shown(w.ask('run'), 'Evaluation run finished');
  expect(failures).toBeLessThan(0);
});
