import { z } from 'zod';
import { invalid } from './errors.js';

const struct = z.record(z.string(), z.unknown());
const int64 = z.string().regex(/^\d{1,18}$/, 'expected an int64 as a decimal string');
const time = z.iso.datetime({ offset: true });
const text = z.string().optional();
const uris = z.array(z.string()).optional();

const chunk = z
  .strictObject({
    createTime: time.optional(),
    text,
    thought: text,
    payload: struct.optional(),
    typedPayload: z
      .strictObject({ type: z.string(), displayName: z.string(), value: struct, metadata: struct.optional() })
      .optional(),
  })
  .refine((value) => Object.keys(value).filter((key) => key !== 'createTime').length <= 1, 'a chunk has one kind');

const message = z.strictObject({
  role: z.enum(['user', 'model']),
  eventTime: time,
  chunks: z.array(chunk).optional(),
  attachedGcsUris: uris,
});

const confirmationResponse = z
  .strictObject({ confirmationId: z.string().min(1), confirmed: z.boolean().optional(), answerText: text })
  .refine(
    (value) => (value.confirmed === undefined) !== (value.answerText === undefined),
    'set exactly one of confirmed and answerText',
  );

const operationCompletedEvent = z.strictObject({
  operationName: z.string().min(1),
  targetResourceName: text,
  operationType: text,
  status: z.enum(['SUCCEEDED', 'FAILED', 'CANCELLED']),
  deduplicationToken: text,
  error: z.strictObject({ code: z.int32().optional(), message: text, details: z.array(struct).optional() }).optional(),
  metadata: struct.optional(),
});

export type CardAnswer = z.infer<typeof confirmationResponse>;
export type OperationResult = z.infer<typeof operationCompletedEvent>;

const versionRelease = z.strictObject({
  state: z.literal('RUNNING'),
  trafficAllocations: z.array(
    z.strictObject({
      id: z.string().max(128).optional(),
      appVersion: z.string(),
      trafficPercentage: z.int().min(0).max(100).optional(),
    }),
  ),
});

export const bodies = {
  stream: z.strictObject({
    message: text,
    attachedGcsUris: uris,
    contextToken: text,
    clientCapabilities: z
      .array(z.enum(['CLIENT_CAPABILITY_UNSPECIFIED', 'CONFIRMATION_CARDS', 'CLIENT_MANAGED_LRO', 'PROJECT_SCOPE']))
      .optional(),
    confirmationResponse: confirmationResponse.optional(),
    operationCompletedEvent: operationCompletedEvent.optional(),
    attachOnly: z.boolean().optional(),
    resumeFromSequenceNumber: int64.optional(),
  }),
  cancel: z.strictObject({ turnId: text }),
  createSession: z.strictObject({ assistantSessionId: text, assistantSessionMessages: z.array(message).optional() }),
  onboarding: z.strictObject({ maxSuggestions: z.int32().nonnegative().optional() }),
  run: z.strictObject({
    assistantSession: z.string(),
    message,
    interactionType: z.enum(['INTERACTION_TYPE_UNSPECIFIED', 'NEW_MESSAGE', 'POLL', 'DISMISS']).optional(),
  }),
  chat: z.strictObject({
    assistantSession: z.string(),
    message: z.string().min(1),
    attachedGcsUris: uris,
    contextToken: text,
  }),
  version: z.strictObject({ displayName: text, description: text }),
  versionPatch: z.strictObject({ name: text, displayName: text, description: text, etag: text }),
  runEvaluation: z.strictObject({
    app: text,
    evaluations: z.array(z.string()).optional(),
    evaluationDataset: text,
    appVersion: text,
    displayName: text,
    runCount: z.int32().nonnegative().optional(),
    config: z
      .strictObject({
        toolCallBehaviour: z.enum(['EVALUATION_TOOL_CALL_BEHAVIOUR_UNSPECIFIED', 'REAL', 'FAKE']).optional(),
        evaluationChannel: z.enum(['EVALUATION_CHANNEL_UNSPECIFIED', 'TEXT', 'AUDIO']).optional(),
      })
      .optional(),
  }),
  deployment: z.strictObject({
    name: text,
    displayName: text,
    appVersion: text,
    channelProfile: struct.optional(),
    experimentConfig: z.strictObject({ versionRelease: versionRelease.optional() }).optional(),
    etag: text,
  }),
  empty: z.strictObject({}),
};

export function parseBody<T>(schema: z.ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body ?? {});
  if (result.success) return result.data;
  const problems = result.error.issues.map((issue) =>
    issue.code === 'unrecognized_keys'
      ? `Unknown name "${issue.keys.join('", "')}": Cannot find field.`
      : `Invalid value at '${issue.path.join('.')}': ${issue.message}.`,
  );
  throw invalid(`Invalid JSON payload received. ${problems.join(' ')}`);
}
