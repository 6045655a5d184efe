import { explainCode } from '../../google/refusals.js';
import { API_SCOPES, type OAuth } from '../../google/sign-in/oauth.js';
import type { Network } from '../../process/network.js';
import type { Store } from '../../store/store.js';
import { plural } from '../../ui/blocks.js';
import { redirectUriOf } from '../config-identity.js';
import type { Config } from '../config.js';
import { grantsOf, wrongKey } from '../identities.js';
import { check, type Finding } from './finding.js';

export async function* checkClient(oauth: OAuth, config: Config): AsyncGenerator<Finding> {
  const { ok, fail } = check('sign-in.client');
  const { verdict, code } = await oauth.checkClient();
  if (verdict === 'accepted')
    yield ok('Google accepts GOOGLE_CLIENT_ID and GOOGLE_CLIENT_SECRET', 'the OAuth client is accepted');
  else if (code === 'unreachable')
    yield fail('Google’s sign-in cannot be reached', 'Check the network, HTTPS_PROXY and GOOGLE_OAUTH_URL.', code);
  else yield fail(`Google refuses the OAuth client (${code})`, explainCode(code, 'person'), code);
  const untested = check('sign-in.redirect').aside(
    `Only a sign-in can test the redirect URI and Google’s scopes${config.ARC_PUBLIC_URL ? '' : '. Without ARC_PUBLIC_URL, people paste an address'}`,
    `The client must list ${redirectUriOf(config)}, and your organisation must allow it ${Object.keys(API_SCOPES).join(' and ')}. Try /arc login, and subscribe to user_change as the manifest does.`,
  );
  yield { ...untested, brief: `it must list ${redirectUriOf(config)}` };
}

/** Reads only: the bot itself moves tokens to a new key when it starts. */
export async function checkKey(config: Config, store: Store, network: Network): Promise<Finding[]> {
  const { ok, note, fail } = check('sign-in.key');
  const found = await grantsOf(config, store, network)?.survey();
  if (!found) return [];
  if (found.unreadable.length > 0) return [fail('ARC_SECRET_KEY', wrongKey(found.unreadable.length))];
  const opens = ok(
    `ARC_SECRET_KEY opens every stored sign-in (${found.readable})`,
    'ARC_SECRET_KEY opens its sign-ins',
  );
  if (found.stale.length === 0) return [opens];
  const stale = `The first key does not yet encrypt ${plural(found.stale.length, 'sign-in')}`;
  return [opens, note(stale, 'Restart the bot with these keys before you remove one.')];
}

export function withoutIdentity(isLive: boolean): Finding {
  const { aside, fail } = check('google.no-identity');
  const fix = 'To check them with your rights: GOOGLE_ACCESS_TOKEN=$(gcloud auth print-access-token) arc-slack doctor';
  return isLive
    ? fail('--live needs a Google token', fix)
    : aside('The apps are not checked, because the bot has no Google identity of its own', fix);
}
