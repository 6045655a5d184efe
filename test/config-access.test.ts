import { expect, test } from 'vitest';
import { parseConfig, type Config, type Environment } from '../src/app/config.js';
import { arcYml } from './arc-yml.js';

const APP = 'projects/p/locations/us/apps/cards';
const PERSONAL = {
  ARC_IDENTITY: 'personal',
  GOOGLE_CLIENT_ID: 'id',
  GOOGLE_CLIENT_SECRET: 'secret',
  ARC_SECRET_KEY: Buffer.alloc(32).toString('base64'),
};

/** With `rules`, the app is `dev` of an arc.yml. */
function read(env: Environment, rules?: object): Config {
  const ARC_CONFIG = rules && arcYml({ apps: { dev: { app: APP, ...rules } } });
  return parseConfig({ SLACK_BOT_TOKEN: 'xoxb-1', SLACK_APP_TOKEN: 'xapp-1', ARC_APP: APP, ARC_CONFIG, ...env });
}

const NO_EDITORS = /in \.env:\n {2}- ARC_EDITORS is missing, so nobody may ask.*Copy member ID.*ARC_USERS.*$/;
const NO_PEOPLE = /^Fix .*arc.yml:\n {2}- Nobody may ask on dev: it has no editors and no users. Give it editors.*$/;
const NO_PLACE = /Nobody may ask on dev: none of its channels is in ARC_CHANNELS. Add one/;

test.each<[Environment, object | undefined, RegExp]>([
  [{}, undefined, NO_EDITORS],
  [{ ARC_EDITORS: ' ', ARC_USERS: '""' }, undefined, NO_EDITORS],
  [{ ARC_EDITORS: ',', ARC_USERS: ',' }, undefined, NO_EDITORS],
  [{ ...PERSONAL, ARC_USERS: ',' }, undefined, NO_EDITORS],
  [{ ARC_APPS: `${APP}2` }, { editors: ['U01'], users: ['U02'] }, NO_EDITORS],
  [{ ARC_USERS: '*', ARC_TRANSPORT: 'poll' }, undefined, /ARC_EDITORS is missing.*Only editors may ask with.*poll/],
  [{}, {}, NO_PEOPLE],
  [{ ARC_EDITORS: 'U01' }, { editors: [] }, NO_PEOPLE],
  [{ ARC_USERS: '*' }, { users: [] }, NO_PEOPLE],
  [{ ARC_USERS: '*' }, { production: true }, NO_PEOPLE],
  [PERSONAL, { production: true }, NO_PEOPLE],
  [{ ARC_USERS: 'U01' }, { users: ['U02'] }, /none of its users is in ARC_USERS.*add its users/],
  [{ ARC_EDITORS: 'U01', ARC_TRANSPORT: 'poll' }, { editors: [], users: ['U02'] }, /on dev: .*poll.*Give it editors/],
  [{ ARC_EDITORS: 'U01', ARC_CHANNELS: ',' }, undefined, /ARC_CHANNELS names no place.*Name one/],
  [{ ARC_EDITORS: 'U01', ARC_CHANNELS: 'C01' }, { channels: ['C02', 'dm'], approvals: 'C01' }, NO_PLACE],
  [{ ARC_EDITORS: 'U01', ARC_CHANNELS: 'dm' }, { channels: ['C02'] }, NO_PLACE],
])('%j with the rules %j admits nobody, and stops the start', (env, rules, fix) => {
  expect(() => read(env, rules)).toThrow(fix);
});

test.each<[Environment, object | undefined]>([
  [{ ARC_EDITORS: 'U01' }, undefined],
  [{ ARC_USERS: '*' }, undefined],
  [PERSONAL, undefined],
  [{}, { editors: ['U01'], users: [] }],
  [{}, { users: ['U01'], production: true }],
  [{ ARC_USERS: 'U01' }, { users: ['U01', 'U02'] }],
  [{ ARC_USERS: 'U01' }, { users: ['*'] }],
  [{ ARC_USERS: 'S01' }, { users: ['U02'] }],
  [{ ARC_EDITORS: 'U01' }, { channels: ['C01'] }],
  [{ ARC_EDITORS: 'U01', ARC_CHANNELS: 'C01' }, { channels: ['*'] }],
  [{ ARC_EDITORS: 'U01', ARC_CHANNELS: 'C01' }, { channels: ['C01', 'C02'] }],
  [{ ARC_EDITORS: 'U01', ARC_CHANNELS: 'D01' }, { channels: ['dm'] }],
])('%j with the rules %j admits somebody', (env, rules) => {
  expect(read(env, rules).apps).toHaveLength(1);
});

test('a first start lists the missing editors with all else that it lacks', () => {
  expect(() => parseConfig({})).toThrow(/SLACK_BOT_TOKEN is missing.*ARC_APP is missing.*ARC_EDITORS is missing/s);
});

test('a misspelt ARC_APP is not taken for an app without editors', () => {
  expect(() => read({ ARC_APP: 'dve' }, { editors: ['U01'] })).toThrow(/:\n {2}- ARC_APP holds "dve".*$/);
});

test.each([
  [
    ['web', 'Kiosk_2', 'web'],
    ['web', 'Kiosk_2'],
  ],
  ['web, 0f6c-42,', ['web', '0f6c-42']],
  [`${APP}/deployments/web`, ['web']],
  [[], []],
])('previews: %j gives the ids %j', (previews, ids) => {
  expect(read({ ARC_EDITORS: 'U01' }, { previews }).apps[0].previews).toEqual(ids);
});

test.each([
  [{ previews: 'Web preview' }, /previews holds "Web preview", which is not a deployment's id.*after "deployments\/"/],
  [{ previews: ['*'] }, /previews holds "\*"/],
  [{ previews: `${APP}/versions/v1` }, /previews holds ".*versions\/v1"/],
  [{ previews: { web: 'yes' } }, /previews must be a list of ids, as in \[web-preview/],
  [{ previews: '' }, /previews has no value/],
  [{ preview: 'web' }, /Did you mean previews\?/],
])('%j stops the start', (rules, fix) => {
  expect(() => read({ ARC_EDITORS: 'U01' }, rules)).toThrow(fix);
});
