import { z } from 'zod';
import { flag, json, list, maybeText, text } from './json.js';
import { message, whole } from './survey.js';

const APP_FIELDS =
  'name displayName description createTime updateTime etag locked pinned metadata rootAgent globalInstruction guardrails ' +
  'audioProcessingConfig clientCertificateSettings dashboardSettings dataStoreSettings defaultChannelProfile ' +
  'deploymentCount errorHandlingSettings evaluationMetricsThresholds evaluationPersonas evaluationSettings ' +
  'languageSettings loggingSettings modelSettings predefinedVariableDeclarations timeZoneSettings toolExecutionMode ' +
  'validationErrors variableDeclarations vpcScSettings';

const EVALUATION_FIELDS =
  'name displayName description createTime createdBy updateTime lastUpdatedBy etag tags golden scenario simulation invalid ' +
  'aggregatedMetrics evaluationDatasets evaluationRuns evaluationMetricsConfigOverride ' +
  'evaluationMetricsThresholdOverride lastCompletedResult lastTenResults';

/** These fields of an app. Google may send the others too. */
export function appWith<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> {
  return message(shape, APP_FIELDS);
}

export function evaluationWith<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> {
  return message(shape, EVALUATION_FIELDS);
}

// Resources are compared and shown whole, so a field that the bot does not know is not lost on it.

const names = { name: text, displayName: maybeText };
/** An agent, a tool or the like. */
export const wholeResource = whole(z.object(names));
export const wholeApp = whole(appWith({ ...names, description: text, metadata: json, locked: flag }));

/** The lists of a version's snapshot. */
export const DRAFT_LISTS = ['agents', 'tools', 'toolsets', 'guardrails', 'examples'] as const;

export const snapshot = whole(
  message({ app: wholeApp.optional(), ...Object.fromEntries(DRAFT_LISTS.map((key) => [key, list(wholeResource)])) }),
).default(() => ({}));
