import type { GoogleSandbox } from './google/index.js';
import type { SlackSandbox } from './slack/index.js';

/** Points a bot at the sandboxes, in Socket Mode. An address left out would default to the real service. */
export function sandboxSettings(slack: SlackSandbox, google: GoogleSandbox): Record<string, string> {
  return {
    SLACK_BOT_TOKEN: slack.botToken,
    SLACK_APP_TOKEN: slack.appToken,
    SLACK_API_URL: slack.apiUrl,
    GOOGLE_ACCESS_TOKEN: google.token,
    ARC_API_URL: google.url,
    ARC_STORAGE_URL: google.url,
    // There is no real app to protect, and people are added to the workspace as they are needed.
    ARC_USERS: '*',
  };
}
