import type { Account } from './accounts.js';

export const CES_SCOPE = 'https://www.googleapis.com/auth/ces';
export const STORAGE_SCOPE = 'https://www.googleapis.com/auth/devstorage.read_write';

/** The scopes that a person can untick. */
export const OPTIONAL_SCOPES: Record<string, string> = {
  [CES_SCOPE]: 'See and change your apps in CX Agent Studio',
  [STORAGE_SCOPE]: 'Manage your data in Cloud Storage',
};

const STYLE = `body{font:16px/1.5 system-ui,sans-serif;background:#f0f4f9;color:#1f1f1f;margin:0}
main{max-width:26rem;margin:8vh auto;padding:2rem;background:#fff;border-radius:1.5rem}
h1{font-weight:400;margin:0}small{color:#555}fieldset{border:0;padding:0;margin:1.25rem 0}
legend{font-weight:600}label{display:block;padding:.35rem 0}input{margin-right:.6rem}
button{font:inherit;padding:.5rem 1.5rem;border-radius:2rem;border:1px solid #747775;background:#fff;color:#0b57d0}
button[value=allow]{background:#0b57d0;color:#fff;border-color:#0b57d0}`;

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

export function page(title: string, body = ''): string {
  return `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<link rel="icon" href="data:,"><title>${escaped(title)}</title><style>${STYLE}</style>
<main><small>A local stand-in for Google. No real account is involved.</small><h1>${escaped(title)}</h1>${body}</main></html>`;
}

/** The form posts to the page's own address, which holds the client's request. */
export function consentPage(accounts: Account[], hint: string | null, scopes: string[]): string {
  const chosen = accounts.find(({ email }) => email === hint) ?? accounts[0];
  const choices = accounts.map(
    (account) =>
      `<label><input type="radio" name="account" value="${escaped(account.email)}"${account === chosen ? ' checked' : ''}>${escaped(account.email)}</label>`,
  );
  const ticks = Object.entries(OPTIONAL_SCOPES)
    .filter(([scope]) => scopes.includes(scope))
    .map(([scope, label]) => `<label><input type="checkbox" name="scope" value="${scope}" checked>${label}</label>`);
  return page(
    'Sign in to Arc for Slack',
    `<form method="post"><fieldset><legend>Choose an account</legend>${choices.join('')}</fieldset>
<fieldset><legend>Select what Arc for Slack can access</legend>${ticks.join('')}</fieldset>
<button name="decision" value="allow">Continue</button> <button name="decision" value="deny">Cancel</button></form>`,
  );
}
