import type { App } from '../app.js';
import type { GoogleSandbox } from '../index.js';
import type { Json } from '../wire.js';
import { BAD_VERSION } from './prompts.js';
import { textOf } from './stage.js';

// What a colleague does to prod in the console, which a visitor does not have.

export const COLLEAGUE = 'colleague@example.com';

const WEB_CHAT = 'web-chat';
const LOST_CARDS = 'agents/lost-cards';
const HASTY = 'Ask for the last four digits of the card.\nTell the caller to visit a branch.';
const WAITING_TIME = 'Say that a case takes up to ten working days.';

/**
 * Saves a bad version, and returns what releases it. It goes to a deployment of its own and leaves the draft as it was,
 * so the tour's release to the phone line is the same before and after its Roll back.
 */
export function prepareBadRelease(google: GoogleSandbox, app: App): () => void {
  google.deploy(WEB_CHAT, textOf(app.get('deployments/phone-line')?.appVersion), COLLEAGUE, app);
  const instruction = app.get(LOST_CARDS)?.instruction;
  google.change(LOST_CARDS, { instruction: HASTY }, COLLEAGUE, app);
  const version = google.saveVersion(BAD_VERSION, COLLEAGUE, app);
  google.change(LOST_CARDS, { instruction }, COLLEAGUE, app);
  return () => void google.deploy(WEB_CHAT, version, COLLEAGUE, app);
}

/** A difference between the stages that is meant, and is never carried over. */
export function pointAtTestBackend(google: GoogleSandbox, app: App): void {
  const url = 'https://disputes.test.harbor-bank.example/v1/cases';
  google.change(
    'tools/open-dispute',
    ({ openApiTool }) => ({ openApiTool: { ...(openApiTool as Json), url } }),
    COLLEAGUE,
    app,
  );
}

/** A harmless edit that nobody approved. It goes out with the next release, whose request marks it. */
export function editInConsole(google: GoogleSandbox, app: App): void {
  google.change(
    'agents/disputes',
    ({ instruction }) => ({ instruction: `${textOf(instruction)}\n${WAITING_TIME}` }),
    COLLEAGUE,
    app,
  );
}
