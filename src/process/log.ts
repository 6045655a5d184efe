import { pino, type DestinationStream, type Logger } from 'pino';

export type Log = Logger;

const SEVERITY: Record<string, string> = { trace: 'DEBUG', warn: 'WARNING', fatal: 'CRITICAL' };

/** Errors of HTTP clients carry the request, with its token and text, so only these fields are kept. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  return {
    type: error.name,
    message: error.message,
    code: 'code' in error ? error.code : undefined,
    advice: 'advice' in error ? error.advice : undefined,
    stack: error.stack,
  };
}

/** JSON lines that Cloud Logging understands. */
export function createLog(level: string, destination: DestinationStream = process.stdout): Log {
  return pino(
    {
      level,
      base: undefined,
      messageKey: 'message',
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ severity: SEVERITY[label] ?? label.toUpperCase() }) },
      serializers: { err: describeError },
    },
    destination,
  );
}
