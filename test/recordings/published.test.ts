import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { eventSchema } from '../../src/google/events.js';
import { evaluationResult } from '../../src/google/results.js';
import { all, clientsOf, permit, signal } from '../unknowns/clients.js';

const APP = 'projects/p/locations/us/apps/a';
const folder = process.env.ARC_REFERENCE_DIR!;
const schemas = Object.assign(
  {},
  ...readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('discovery.json'))
    .map((path) => JSON.parse(readFileSync(join(folder, path), 'utf8')).schemas),
);
/** Arc's roles are no enum in the document. */
const GIVEN: Record<string, unknown> = { role: 'user', nextPageToken: undefined };

/** A value with every published field, and the `nth` value of each enum. */
function full(schema: any, nth: number, within: string[] = []): unknown {
  if (schema.$ref)
    return within.includes(schema.$ref) ? undefined : full(schemas[schema.$ref], nth, [...within, schema.$ref]);
  if (schema.enum) return schema.enum[nth % schema.enum.length];
  if (schema.type === 'array') return [full(schema.items, nth, within)].filter((item) => item !== undefined);
  if (schema.type === 'boolean') return true;
  if (schema.type === 'integer' || schema.type === 'number') return 1;
  if (schema.type !== 'object') return schema.format === 'google-datetime' ? '2026-01-01T00:00:00Z' : '1';
  if (schema.additionalProperties) return { key: full(schema.additionalProperties, nth, within) };
  const fields = Object.entries(schema.properties ?? {});
  return Object.fromEntries(fields.map(([key, field]) => [key, key in GIVEN ? GIVEN[key] : full(field, nth, within)]));
}

test('no field or enum value of the discovery documents is unknown', async () => {
  const g = clientsOf({ url: 'http://127.0.0.1:9' });
  const { arc, studio, lock, evaluations, conversations } = g;
  const { reader, client } = studio.ces;
  const sized = vi.spyOn(client, 'sized');
  const reads: Record<string, (body: unknown) => unknown> = {
    StreamChatAiAssistantResponse: (body) => reader.survey('event', eventSchema, body),
    EvaluationResult: (body) => reader.read('result', evaluationResult, body),
    AssistantSession: () => Promise.all([arc.get(APP), arc.outline(APP)]),
    RunAssistantResponse: () => arc.poll(`${APP}/assistantSessions/s`, signal),
    GenerateOnboardingSuggestionsResponse: () => arc.starterPrompts(APP),
    CancelAssistantTurnResponse: () => arc.cancel(APP, permit),
    Operation: () => studio.operation(APP),
    App: () => Promise.all([lock.read(APP, signal), conversations.areLogged(APP)]),
    AppVersion: () => studio.version(APP, 'v'),
    ListAppVersionsResponse: () => studio.versions(APP),
    ListDeploymentsResponse: () => studio.deployments(APP),
    ListChangelogsResponse: () => all(studio.changelogPages(APP, {})),
    ListEvaluationsResponse: () => evaluations.names(APP),
    EvaluationRun: () => Promise.all([evaluations.runs.tallied(APP), evaluations.runs.resultNames(APP)]),
    ListConversationsResponse: () => all(conversations.pages(APP, { from: 0 })),
    Conversation: () => conversations.get(APP, 'c'),
    RunSessionResponse: () => conversations.say(APP, { sessionId: 's', text: '' }, permit, signal),
  };
  for (const [$ref, read] of Object.entries(reads))
    for (let nth = 0; nth < 8; nth++) {
      const body = JSON.parse(JSON.stringify(full({ $ref }, nth)));
      sized.mockResolvedValue({ body, bytes: 1 });
      await read(body);
    }
  expect(g.met()).toEqual([]);
});
