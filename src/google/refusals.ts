import { z } from 'zod';

/** `own`: the remedy where it is the bot's own credential that is refused, if that is another. */
interface Row {
  cause: string;
  remedy: string;
  own?: string;
}

const NEW_CREDENTIALS = 'Whoever runs the bot can give it new Google credentials; arc-slack doctor shows how.';
const SIGN_IN_AGAIN = 'Sign in again with /arc login.';
const CLIENTS = 'Google Auth Platform > Clients';

/** The refusals that last: of Google's sign-in, by OAuth's code, and of its APIs, by the reason in their ErrorInfo. */
export const LASTING: Record<string, Row> = {
  deleted_client: {
    cause: 'The bot’s OAuth client was deleted in Google Cloud',
    remedy: `Whoever runs the bot can restore it under ${CLIENTS}, or make a new one and set GOOGLE_CLIENT_ID and GOOGLE_CLIENT_SECRET.`,
    own: NEW_CREDENTIALS,
  },
  disabled_client: {
    cause: 'The bot’s OAuth client is disabled in Google Cloud',
    remedy: `Whoever runs the bot can enable it, or its secret, under ${CLIENTS}.`,
    own: 'A Google Cloud admin can enable the bot’s service account or client again.',
  },
  invalid_client: {
    cause: 'Google does not accept the id or the secret of the bot’s OAuth client',
    remedy: `Whoever runs the bot can copy GOOGLE_CLIENT_ID and GOOGLE_CLIENT_SECRET again, from ${CLIENTS}.`,
    own: NEW_CREDENTIALS,
  },
  unauthorized_client: {
    cause: 'The sign-in was given to another OAuth client than the bot uses',
    remedy: SIGN_IN_AGAIN,
    own: NEW_CREDENTIALS,
  },
  invalid_grant: {
    cause: 'The sign-in or key was revoked, has expired or was used up',
    remedy: SIGN_IN_AGAIN,
    own: 'Whoever runs the bot can check its clock, and give it a new key or run gcloud auth application-default login.',
  },
  admin_policy_enforced: {
    cause: 'A Google Workspace admin has blocked this app or its scopes',
    remedy: 'They can trust its OAuth client, under Security > API controls in the Admin console. Then sign in again.',
    own: 'They can allow it under Security > API controls in the Admin console, or the bot can use a service account.',
  },
  access_denied: {
    cause: 'Google does not let this account use the bot’s OAuth client',
    remedy: 'Whoever runs the bot can add the account under Google Auth Platform > Audience.',
    own: 'A Google Workspace admin can lift the restriction on the bot’s account.',
  },
  org_internal: {
    cause: 'The bot’s OAuth client is only for accounts of its own organisation',
    remedy: 'Sign in with your account of that organisation.',
    own: NEW_CREDENTIALS,
  },
  invalid_scope: {
    cause: 'Google does not grant a scope that the bot asks for',
    remedy:
      'Whoever runs the bot can add the scopes that arc-slack doctor lists, under Google Auth Platform > Data Access.',
    own: NEW_CREDENTIALS,
  },
  redirect_uri_mismatch: {
    cause: 'The bot’s OAuth client does not list the address that Google is to return to',
    remedy: `Whoever runs the bot can add the one that arc-slack doctor shows, under ${CLIENTS}.`,
  },
  // The bot's own finding.
  wrong_key: {
    cause: 'The bot’s key does not open this stored sign-in',
    remedy:
      'Whoever runs the bot can put the earlier key back into ARC_SECRET_KEY, or use /arc logout, then /arc login.',
  },
  SERVICE_DISABLED: {
    cause: 'An API that the bot needs is off in this project',
    remedy: 'Ask a Google Cloud admin to enable ces.googleapis.com, and for files storage.googleapis.com.',
  },
  USER_PROJECT_DENIED: {
    cause: 'The Google account in use may not use this project’s quota',
    remedy: 'Ask a Google Cloud admin to grant it roles/serviceusage.serviceUsageConsumer.',
  },
  BILLING_DISABLED: {
    cause: 'Billing is off for this project',
    remedy: 'Ask a Google Cloud admin to link a billing account.',
  },
  CONSUMER_SUSPENDED: {
    cause: 'Google has suspended this project',
    remedy: 'Its owner can appeal in the Google Cloud console.',
  },
  CONSUMER_INVALID: {
    cause: 'The project was deleted, or its id is wrong',
    remedy: 'Whoever runs the bot can check the app’s name in its settings.',
  },
  SECURITY_POLICY_VIOLATED: {
    cause: 'A VPC Service Controls perimeter keeps the bot out of this project',
    remedy: 'Ask a Google Cloud admin for an ingress rule that lets it in.',
  },
  ACCESS_TOKEN_SCOPE_INSUFFICIENT: {
    cause: 'The Google token lacks a scope',
    remedy: 'Use /arc logout, then /arc login, and tick every box.',
    own: 'Whoever runs the bot can give its machine or its credentials the cloud-platform scope.',
  },
  ACCOUNT_STATE_INVALID: {
    cause: 'The Google account in use is disabled or deleted',
    remedy: 'Ask a Google admin to enable it.',
  },
};

const UNLISTED: Row = {
  cause: 'Google refuses the sign-in, for a reason that the bot does not know',
  remedy: 'Give this code to whoever runs the bot.',
};

/** OAuth's codes for trouble that passes. Any other that comes with a status below 429 lasts, listed or not. */
const PASSING = ['temporarily_unavailable', 'server_error', 'internal_failure', 'rate_limit_exceeded', 'slow_down'];

/** Those that the bot expects. Revoking a token that has ended gives `invalid_token`. */
export const OAUTH_CODES = [...Object.keys(LASTING), ...PASSING, 'invalid_token'];

const oauthRefusal = z.object({
  response: z.object({ status: z.number().max(428), data: z.object({ error: z.string().regex(/^[a-z_]{1,40}$/) }) }),
});

/** The code in an error of the auth library, if Google's sign-in has refused for good. */
export function lastingCodeIn(error: unknown): string | undefined {
  const code = oauthRefusal.safeParse(error).data?.response.data.error;
  return code && !PASSING.includes(code) ? code : undefined;
}

export function isListed(code: string): boolean {
  return Object.hasOwn(LASTING, code);
}

/** The cause, the code and the remedy, in whole sentences. */
export function explainCode(code: string, whose: 'person' | 'bot'): string {
  const { cause, remedy, own = remedy } = (isListed(code) && LASTING[code]) || UNLISTED;
  return `${cause} (${code}). ${whose === 'bot' ? own : remedy}`;
}
