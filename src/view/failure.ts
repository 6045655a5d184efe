import type { Fault } from '../google/error.js';
import { oneLine } from './blocks.js';

function deniedAdvice({ detail = '', reason }: Fault, app: string): string {
  if (reason === 'SERVICE_DISABLED') {
    return 'The CX Agent Studio API is off in this project. Ask a Google Cloud admin to enable ces.googleapis.com.';
  }
  if (reason === 'USER_PROJECT_DENIED' || detail.includes('serviceusage')) {
    return "The bot's Google account may not use this project's quota. Ask an admin to grant it roles/serviceusage.serviceUsageConsumer.";
  }
  const role = detail.includes('assistantSessions.create') ? 'roles/ces.admin' : 'roles/ces.appEditor';
  return `Google denied the bot access to ${app}. Ask a Google Cloud admin to grant the bot's account ${role}.`;
}

function advice(fault: Fault, app: string): string {
  switch (fault.status) {
    case 'PERMISSION_DENIED':
      return deniedAdvice(fault, app);
    case 'CREDENTIALS':
    case 'UNAUTHENTICATED':
      return "The bot's Google credentials are missing or have expired. Ask whoever runs the bot to renew them; arc-slack doctor shows how.";
    case 'EMPTY_TURN':
      return `Arc ended the turn without a word, which usually means that the app is wrong or unreadable. Check that ${app} exists and that the bot's account has roles/ces.appEditor on it.`;
    case 'NOT_FOUND':
      return `Google could not find the app or this session. Check that ${app} exists, then try again.`;
    case 'RESOURCE_EXHAUSTED':
      return "The project's CX Agent Studio quota is used up. Wait a minute and try again, or ask an admin to raise the quota.";
    case 'INVALID_ARGUMENT':
      return 'Arc did not accept the request. Shorten or rephrase it, or leave out a file, and send it again.';
    case 'FAILED_PRECONDITION':
    case 'ABORTED':
      return 'Arc could not do this now: the app may be locked, or the session in use elsewhere. Check in the console, then try again.';
    case 'UNIMPLEMENTED':
      return 'This method of Arc is not enabled for the project. Ask whoever runs the bot to try the other ARC_TRANSPORT.';
    case 'UNREACHABLE':
      return 'The bot could not reach Google. Try again; if it goes on, ask whoever runs the bot to check its network.';
    case 'IN_DOUBT':
      return 'This request failed on its way, and the session does not show whether Arc got it. It was not sent again, because Arc might act twice. Check the app before you retry.';
    case 'ABANDONED':
    case 'CANCELLED':
      return 'Arc was interrupted and could not finish this turn. Ask it to continue.';
    case 'LOST_CONTACT':
      return 'The bot lost contact with Arc, which may still finish this turn. Look in the console, or ask Arc what it did.';
    case 'CARD_GONE':
      return 'Arc did not take the answer, most likely because it no longer waits on that card. Ask for the change again.';
    case 'BUSY':
      return 'The session has been busy with earlier work for an hour, so this request was not sent. Try again later, or start a new thread.';
    case 'CANNOT_POST':
      return 'This request was not sent to Arc, because Slack refused the messages of the bot at the time.';
    case 'APP_REMOVED':
      return `This thread's app, ${app}, is no longer one of the bot's apps. Start a new thread.`;
    case 'BOT_ERROR':
      return 'The bot ran into an error of its own. Try again, and give the reference to whoever runs the bot.';
    default:
      return "Arc failed on Google's side. Try again in a moment.";
  }
}

/** A plain sentence that says what to do, then Google's own words. */
export function explainFault(fault: Fault, app: string): string {
  // The credentials library's words name local files, which are no business of the thread.
  const quoted = fault.detail && fault.status !== 'CREDENTIALS' ? ` Google said: “${oneLine(fault.detail, 300)}”` : '';
  return advice(fault, app) + quoted;
}
