export const MASK = '••••••';

const SECRET_WORD =
  /(?:^|_)(?:secrets?|passwords?|passwd|pwd|passphrase|passcode|token|credentials?|authorization|cookie|signature|sig|apikey|(?:api|private|access|secret|signing|encryption|subscription|auth|license|account)_keys?)(?:_(?:value|key|string|data|hash|header|json|b64|base64|prod|dev|test|\d+))*$/;

/** Credentials that their issuers give a recognisable form. */
const KNOWN_SHAPES = new RegExp(
  [
    'AIza[\\w-]{30,}',
    'ya29\\.[\\w.-]{16,}',
    'GOCSPX-[\\w-]{16,}',
    '(?:xox[a-z]|xapp)-[\\w-]{8,}',
    '(?:gh[pousr]_|github_pat_|glpat-)[\\w-]{16,}',
    '(?:sk-|[sr]k_(?:live|test)_|whsec_)[\\w-]{12,}',
    '(?:AKIA|ASIA)[A-Z0-9]{16}',
    'eyJ[\\w-]{8,}\\.[\\w-]{8,}\\.[\\w-]*',
  ]
    .map((shape) => `(?<![\\w-])${shape}`)
    .join('|'),
  'g',
);
const PRIVATE_KEY = /(-----BEGIN [A-Z ]{0,40}PRIVATE KEY[A-Z ]{0,40}-----)([^]*?)(?=-----END|$)/g;
const URL_PASSWORD = /(:\/\/[^\s/:@]*:)[^\s/]+(?=@)/g;
const WEBHOOK_PATH = /(hooks\.slack\.com\/\w+\/)[\w/-]+/g;
const QUERY_VALUE = /([?&]([\w.-]+)=)[^\s&#"'`{]+/g;
const AUTH_SCHEME = /\b((?:Bearer|Basic) +)(?![A-Za-z][a-z]*\b(?![\w.~+/=-]{2}))[\w.~+/=-]{8,}/g;
const QUOTED_VALUE =
  /(?<![\w-])([\w-]+)(["']?\]?(?:: *\w+(?= *=))? *(?::=|=>|[:=]|(?<=["']),) *[bfru]?)("""|'''|["'`])((?:\\.|(?!\3)[^\\\n])+)/g;
/** The second branch passes over the colons of a value that failed, each of which would be tried again. */
const BARE_VALUE = /(?<![\w-])([\w-]+)( *[:=] *)(?:([^\s"'`,;&(){}[\]=]+=*)(?=[\s,;"']|$)|[^\s"'`,;&(){}[\]=]*:)/g;
const LONG_WORD = /[\w+-]{32,}/g;
/** A variable keeps its value one level down, in its schema. */
const VALUE_FIELDS = new Set(['value', 'values', 'default', 'defaultValue', 'stringValue', 'schema']);
/** A name's end decides, and the search for it takes the square of its length. */
const MOST_NAME_CHARS = 200;

/** Whether a field, header or variable of this name is likely to hold a secret. */
export function isSecretName(name: string): boolean {
  const words = name
    .slice(-MOST_NAME_CHARS)
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[^A-Za-z\d]+/g, '_');
  return SECRET_WORD.test(words.toLowerCase());
}

/** The same for a field of these objects, whose `name` or `key` may say what their value is. */
export function isSecretField(field: string, ...holders: Record<string, unknown>[]): boolean {
  const names = VALUE_FIELDS.has(field) ? holders.flatMap(({ name, key }) => [name, key]) : [];
  return [field, ...names].some((name) => typeof name === 'string' && isSecretName(name));
}

/** The one kind of secret that spans lines. Every line stays on its line. */
export function maskPrivateKeys(text: string): string {
  return text.replace(PRIVATE_KEY, (_, begin: string, key: string) => begin + key.replace(/[^\n]+/g, MASK));
}

/** Masks what looks like a secret inside code, prose or a URL. Every line stays on its line. */
export function maskSecrets(text: string): string {
  return maskPrivateKeys(text)
    .replace(KNOWN_SHAPES, MASK)
    .replace(URL_PASSWORD, `$1${MASK}`)
    .replace(WEBHOOK_PATH, `$1${MASK}`)
    .replace(QUERY_VALUE, (all, lead: string, name: string) =>
      name === 'key' || isSecretName(name) ? lead + MASK : all,
    )
    .replace(AUTH_SCHEME, `$1${MASK}`)
    .replace(QUOTED_VALUE, maskQuoted)
    .replace(BARE_VALUE, (all, name: string, sign: string, value?: string) =>
      value && isSecretName(name) && isLiteral(name, sign, value) ? name + sign + MASK : all,
    )
    .replace(LONG_WORD, (word) => (looksRandom(word) ? MASK : word));
}

function maskQuoted(_: string, name: string, sign: string, quote: string, value: string): string {
  // The string may itself hold JSON or a command line.
  return name + sign + quote + (isSecretName(name) ? MASK : maskSecrets(value));
}

/** Without quotes, `token = other_name` is code and `password: ask for it` is prose. */
function isLiteral(name: string, sign: string, value: string): boolean {
  return /[^A-Za-z_.]/.test(value) || (sign === '=' && name === name.toUpperCase());
}

function looksRandom(word: string): boolean {
  if (/^[\da-f]+$/i.test(word)) return /\d/.test(word);
  return /[a-z]/.test(word) && /[A-Z]/.test(word) && (word.match(/\d+/g)?.length ?? 0) >= 3;
}
