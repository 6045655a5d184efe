import { z } from 'zod';
import { anyJson, json, list, looseJson, looseList, looseMaybeText, looseText, text, type Json } from './json.js';
import type { AppMessage } from './messages.js';
import { message, tree } from './survey.js';

// A turn's spans tell what its messages do not. Whether a stored span keeps its attributes is not published.

/** Children stay unparsed, so that no depth of nesting can exhaust the stack. */
const span = message({ name: text, attributes: json, childSpans: list(anyJson) }, 'startTime endTime duration');
const oddSpan = z.object({ name: looseText, attributes: looseJson, childSpans: looseList(anyJson) });
export const spanTree = tree(span, 'childSpans').default(() => ({}));
const latency = z.union([z.number(), z.string().min(1)]).pipe(z.coerce.number<string | number>().nonnegative());

export interface ToolRun {
  name: string | undefined;
  /** Its fake answered in its place. */
  isFake: boolean;
  /** The span's other attributes. Their names are not published. */
  details: Json;
}

export interface Trace {
  /** Whether Google kept any span of the turn. */
  isKept: boolean;
  /** How long the caller waited. The span's `duration` is not that: it includes the speech. */
  latencyMs: number | undefined;
  /** Those that fired. */
  guardrails: { name: string | undefined; reason: string | undefined }[];
  /** Checks of guardrails whose outcome Google did not keep, and spans that cannot be read, which may be such checks. */
  unknownGuardrails: number;
  /** The tools that callbacks called. */
  callbackTools: ToolRun[];
  /** The names of the agent's own tools for which a fake answered. */
  faked: string[];
}

/** Every span in its order, as far as it can be read, with whether it lies inside a callback. */
function* walk(root: Json): Generator<z.output<typeof span> & { inCallback: boolean; isOdd: boolean }> {
  const stack = [{ raw: root, inCallback: false }];
  for (let next; (next = stack.pop());) {
    const sound = span.safeParse(next.raw).data;
    const each = sound ?? oddSpan.parse(next.raw);
    yield { ...each, inCallback: next.inCallback, isOdd: !sound };
    const inCallback = next.inCallback || each.name === 'Callback';
    for (const raw of each.childSpans.toReversed()) stack.push({ raw, inCallback });
  }
}

/**
 * A callback's tool may not be nested in the callback's span, but it is never in the messages. So each of the agent's
 * own calls takes one run, by name or else in order, and what is left is the callbacks'.
 */
function split(runs: ToolRun[], messages: AppMessage[]): { faked: string[]; left: ToolRun[] } {
  const left = [...runs];
  const faked: string[] = [];
  let unmatched = 0;
  for (const { name } of messages.flatMap(({ chunks }) => chunks.flatMap(({ toolCall }) => toolCall ?? []))) {
    const at = left.findIndex((run) => run.name === name);
    if (at < 0) unmatched++;
    else if (left.splice(at, 1)[0]?.isFake) faked.push(name);
  }
  return { faked, left: left.slice(unmatched) };
}

function mayHideCheck({ name, attributes, isOdd }: { name: string; attributes: Json; isOdd: boolean }): boolean {
  if (isOdd || name !== 'Guardrail') return isOdd;
  const { triggered = false } = attributes;
  return Object.keys(attributes).length === 0 || !/^(true|false)$/i.test(String(triggered));
}

export function traceOf(rootSpan: Json, messages: AppMessage[]): Trace {
  const spans = [...walk(rootSpan)];
  const runs = (inCallback: boolean): ToolRun[] =>
    spans
      .filter((each) => ['Tool', 'Fake Tool'].includes(each.name) && each.inCallback === inCallback)
      .map(({ name: kind, attributes: { name, ...details } }) => ({
        name: looseMaybeText.parse(name),
        isFake: kind === 'Fake Tool',
        details,
      }));
  const { faked, left } = split(runs(false), messages);
  const checks = spans.filter(({ name }) => name === 'Guardrail').map(({ attributes }) => attributes);
  return {
    isKept: Object.keys(rootSpan).length > 0,
    latencyMs: latency.safeParse(spans[0]?.attributes['perceived latency (ms)']).data,
    guardrails: checks
      .filter(({ triggered }) => /^true$/i.test(String(triggered)))
      .map(({ name, reason }) => ({ name: looseMaybeText.parse(name), reason: looseMaybeText.parse(reason) })),
    unknownGuardrails: spans.filter(mayHideCheck).length,
    callbackTools: [...runs(true), ...left],
    faked,
  };
}
