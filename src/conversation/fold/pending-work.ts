import { isJson, tryJson, type Json } from '../../google/json.js';
import type { PendingWork } from './state.js';

const MOST_DEPTH = 6;
const WORK_NAME = /operations\/|evaluationRuns\//;
const MARKER = /PENDING|RUNNING/;
/** Of the lines or objects in one text. A failed parse is slow, and a tool may print a whole log. */
const MOST_CANDIDATES = 200;

function candidates(texts: string[]): string[] {
  return texts.filter((text) => text.includes('{') && MARKER.test(text)).slice(0, MOST_CANDIDATES);
}

function firstText(object: Json, ...keys: string[]): string | undefined {
  return keys.map((key) => object[key]).find((value): value is string => typeof value === 'string' && value !== '');
}

function markedWork(object: Json, tool: string | undefined): PendingWork | undefined {
  const statuses = [object.status, object.lro_status];
  const target = firstText(object, 'run_id', 'runId', 'target_resource_name', 'targetResourceName', 'memo_path');
  const job = firstText(object, 'job_id');
  if (job && statuses.includes('RUNNING')) return { kind: 'job', name: job, type: 'detached_assistant', target };
  if (!statuses.includes('PENDING')) return undefined;
  const name =
    firstText(object, 'operation', 'operation_name', 'operationName') ??
    [firstText(object, 'name'), target].find((each) => each && WORK_NAME.test(each));
  const type = firstText(object, 'operation_type', 'operationType', 'tool') ?? tool ?? 'operation';
  return name ? { kind: 'operation', name, type, target } : undefined;
}

/** No event marks the start of long work: it is a PENDING marker, in one of several places of a tool's response. */
export function findPendingWork(value: unknown, tool?: string, depth = 0): PendingWork[] {
  if (depth > MOST_DEPTH) return [];
  const inside = (values: unknown[]): PendingWork[] => values.flatMap((each) => findPendingWork(each, tool, depth + 1));
  if (Array.isArray(value)) return inside(value);
  if (typeof value === 'string') {
    if (!MARKER.test(value)) return [];
    const whole = tryJson(value);
    return inside(whole === undefined ? candidates(value.split('\n')).map(tryJson) : [whole]);
  }
  if (!isJson(value)) return [];
  const own = markedWork(value, tool);
  if (own) return [own];
  const results = isJson(value.result) ? Object.values(value.result) : [];
  return inside([
    value.pending_lro,
    value.output,
    value.result,
    ...results,
    value.response,
    value.rpc_calls,
    value.stdout,
  ]);
}

/** Markers that Arc wrote into its answer. This is model output: check the names before fetching them. */
export function pendingWorkInText(text: string): PendingWork[] {
  const found = candidates(text.match(/\{[^{}]*\}/g) ?? []).flatMap((candidate) => findPendingWork(candidate));
  // Arc also writes sample JSON for people's own tools, which can have the same keys.
  return found.filter(({ kind, name, target }) =>
    kind === 'job' ? target?.startsWith('memo/') : WORK_NAME.test(name),
  );
}
