import type { Principal } from '../../google/accounts.js';
import type { LaneContext } from '../../runtime/context.js';

/** Display names, in the order of the ids. One that cannot be read goes by its id. */
export function evaluationNames(
  lane: LaneContext,
  app: string,
  principal: Principal,
  ids: string[],
): Promise<string[]> {
  const { studio } = lane.google(principal);
  return Promise.all(
    ids.map(async (id) => {
      const found = await studio
        .describe(`${app}/evaluations/${encodeURIComponent(id)}`, lane.signal)
        .catch(() => undefined);
      return found?.displayName ?? id;
    }),
  );
}
