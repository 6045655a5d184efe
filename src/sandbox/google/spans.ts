import type { AgentTurn } from './agent-script.js';
import type { Json } from './wire.js';

const toolSpan = (name: unknown, args: unknown, isFake = false): Json => ({
  name: isFake ? 'Fake Tool' : 'Tool',
  attributes: { name, args },
});

/** The spans of one turn. Its `duration` includes the speech, and so is far longer than the caller's wait. */
export function rootSpanOf(turn: AgentTurn, nestsCallbackTools: boolean): Json {
  const { chunks = [], guardrails = [], callbackTools = [], faked = [], latencyMs = 760 } = turn;
  const ownTools = chunks.flatMap(({ toolCall }) => {
    if (!toolCall) return [];
    const { displayName, toolsetTool, args } = toolCall as Json & { toolsetTool?: Json };
    const name = toolsetTool?.toolId ?? displayName;
    return toolSpan(name, args, faked.includes(String(name)));
  });
  const called = callbackTools.map(({ name, args }) => toolSpan(name, args, faked.includes(name)));
  const callback = nestsCallbackTools ? [{ name: 'Callback', childSpans: called }] : [{ name: 'Callback' }, ...called];
  return {
    name: 'root',
    duration: '10.900s',
    attributes: { 'perceived latency (ms)': latencyMs },
    childSpans: [
      ...guardrails.map((attributes) => ({ name: 'Guardrail', attributes })),
      ...(called.length > 0 ? callback : []),
      { name: 'LLM' },
      ...ownTools,
    ],
  };
}

export function withoutAttributes({ name, duration, childSpans }: Json): Json {
  return { name, duration, childSpans: (childSpans as Json[] | undefined)?.map(withoutAttributes) };
}
