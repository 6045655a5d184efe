import { createHash } from 'node:crypto';
import type { RequestListener } from 'node:http';
import type { Grants } from '../../google/sign-in/grants.js';
import { finishSignIn, type Outcome } from './finish.js';
import type { SignInServices } from './spec.js';
import { outcomeWords } from './view.js';

const STYLE =
  ':root{color-scheme:light dark}body{font:1.05rem/1.55 system-ui,sans-serif;max-width:32rem;margin:18vh auto;padding:0 1.5rem}' +
  'h1{font-size:1.5rem;line-height:1.25;margin:.25rem 0 .75rem}small{opacity:.7}p{overflow-wrap:anywhere}';

/** The address holds a code, so the page loads nothing, is not kept, and names itself to nobody. */
const HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': `default-src 'none'; img-src data:; frame-ancestors 'none'; style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`,
  'cache-control': 'no-store',
  'referrer-policy': 'no-referrer',
};

function escaped(text: string): string {
  return text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

function pageOf(outcome: Outcome): string {
  const { title, advice } = outcomeWords(outcome);
  const closing = outcome.kind === 'signed-in' ? '<p>You can close this tab.</p>' : '';
  return (
    '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">' +
    `<link rel="icon" href="data:,"><title>${escaped(title)}</title><style>${STYLE}</style>` +
    `<main><small>Arc for Slack</small><h1>${escaped(title)}</h1><p>${escaped(advice)}</p>${closing}</main></html>`
  );
}

/** Answers the browser that Google sends back. */
export function callbackRoute(services: SignInServices, grants: Grants): RequestListener {
  return (request, response) => {
    // A link checker's HEAD must not use the link up.
    if (request.method !== 'GET') return void response.writeHead(405, { allow: 'GET' }).end();
    const query = new URLSearchParams((request.url ?? '').replace(/^[^?]*/, ''));
    return void finishSignIn(services, grants, query)
      .catch((error: unknown): Outcome => {
        services.log.warn({ err: error }, 'a sign-in failed');
        return { kind: 'unreachable' };
      })
      .then((outcome) => {
        const failure = outcome.kind === 'unreachable' ? 503 : 400;
        return response.writeHead(outcome.kind === 'signed-in' ? 200 : failure, HEADERS).end(pageOf(outcome));
      });
  };
}
