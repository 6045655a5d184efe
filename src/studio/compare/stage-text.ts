import { isJson } from '../../google/json.js';
import { MASK, maskPrivateKeys, maskSecrets } from '../diff/secrets.js';

// Takes what belongs to one stage out of a text: an OpenAPI schema's servers, addresses and secrets.

/** Stands where a text had an address. No name under `.invalid` resolves, so it reaches nobody if it is ever used. */
export const STAND_IN = 'stage-setting.invalid';

/** A bucket, a resource of Google Cloud, or a service account. */
export const CLOUD_NAME =
  /(?<=\bgs:\/\/)[\w.-]*\w|\bprojects\/[\w.:-]+\/(?:locations|secrets|topics|subscriptions|datasets|databases)\/[\w./-]*\w|(?<![\w.-])[\w.-]+@[\w.-]+\.gserviceaccount\.com/g;
const ORIGIN = /\bhttps?:\/\/(?:[^\s/@"'`]+@)?[\w.-]*\w(?::\d+)?/g;
/** In a schema, other addresses are documentation. */
const SCHEMA_ADDRESS = /url["']?\s*:/i;
const SERVERS = /^( *)(["']?)servers\2 *:(.*)$/;
/** OpenAPI 2 has these in place of servers. */
const OLD_SERVER = /^(?:host|basePath) *:/;

export interface PartedText {
  /** Without secrets, and the same in every stage. */
  text: string;
  addresses: string[];
  /** The lines that hold one, as they are. Never show them. */
  secrets: string[];
}

interface PartedSchema {
  text: string;
  servers: string[];
}

function fromJson(text: string): PartedSchema | undefined {
  const servers: string[] = [];
  try {
    const schema: unknown = JSON.parse(text);
    const rest = JSON.stringify(
      schema,
      function (this: unknown, key, value: unknown) {
        const isList = key === 'servers' && Array.isArray(value) && value.every((each) => isJson(each) && each.url);
        if (!isList && !(this === schema && OLD_SERVER.test(`${key}:`))) return value;
        return void servers.push(JSON.stringify(value));
      },
      2,
    );
    return { text: rest, servers };
  } catch {
    return undefined;
  }
}

/** By lines, since the rest must stay as its author wrote it, and a schema that does not parse has servers too. */
function fromYaml(text: string): PartedSchema {
  const lines = text.split('\n');
  const [kept, servers]: [string[], string[]] = [[], []];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const end = endOfServers(lines, at) ?? (OLD_SERVER.test(line) ? at + 1 : undefined);
    if (end === undefined) kept.push(line);
    else servers.push(lines.slice(at, end).join('\n'));
    at = (end ?? at + 1) - 1;
  }
  return { text: kept.join('\n'), servers };
}

/** The line after the list of servers that begins at `start`, if one does. */
function endOfServers(lines: string[], start: number): number | undefined {
  const [, indent, , rest = ''] = SERVERS.exec(lines[start] ?? '') ?? [];
  if (indent === undefined) return undefined;
  let end = start + 1;
  for (let at = end; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const depth = line.search(/\S/);
    if (depth < 0 || line[depth] === '#') continue;
    if (depth < indent.length || (depth === indent.length && !/[-\]]/.test(line[depth] ?? ''))) break;
    end = at + 1;
  }
  const value = [rest, ...lines.slice(start + 1, end)].filter((line) => !/^\s*(?:#|$)/.test(line)).join('\n');
  // A property that is called `servers` is a map.
  return /^\s*(?:&\S+\s+)?[-[]/.test(value) && SCHEMA_ADDRESS.test(value) ? end : undefined;
}

export function withoutServers(schema: string): PartedSchema {
  const { text, servers } = fromJson(schema) ?? fromYaml(schema.replaceAll('\r\n', '\n'));
  // The same servers may be written in either notation.
  const bare = (list: string): string =>
    list.replace(/^\s*["']?servers["']? *:/, '').replace(/(?<=^|\s)-\s|[\s"'[\]{},]/g, ' ');
  return { text, servers: servers.map((list) => bare(list).replace(/ +/g, ' ').replaceAll(' :', ':').trim()) };
}

/** In prose, a web address is something to tell a caller, and the same in every stage. */
export function partText(whole: string, kind: 'prose' | 'code' | 'schema'): PartedText {
  const raw = whole.replaceAll('\r\n', '\n').trimEnd();
  const keyless = maskPrivateKeys(raw).split('\n');
  const [addresses, secrets] = [new Set<string>(), new Set<string>()];
  const taking = (standIn: string) => (address: string) => (addresses.add(address), standIn);
  const lines = raw.split('\n').map((line, index) => {
    const hasHosts = kind === 'code' || (kind === 'schema' && SCHEMA_ADDRESS.test(line));
    const local = (keyless[index] ?? MASK).replace(CLOUD_NAME, taking(STAND_IN));
    const shown = maskSecrets(hasHosts ? local.replace(ORIGIN, taking(`https://${STAND_IN}`)) : local);
    if (shown.includes(MASK)) secrets.add(line.trim());
    if (line.includes(STAND_IN)) addresses.add(STAND_IN);
    return shown;
  });
  return { text: lines.join('\n'), addresses: [...addresses], secrets: [...secrets] };
}
