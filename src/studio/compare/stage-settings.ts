import { isJson, type Json } from '../../google/json.js';
import { isSecretField, MASK, maskSecrets } from '../diff/secrets.js';
import { CLOUD_NAME, partText, withoutServers } from './stage-text.js';

// Parts a resource into what should be the same in every stage, and what each stage sets for itself.

// A path here passes through lists. Each is anchored, since people name their own fields `url` or `connection` too.
const OF_THE_APP = [
  'displayName|description|loggingSettings|clientCertificateSettings|vpcScSettings|dashboardSettings|dataStoreSettings',
  'defaultChannelProfile\\.(?:profileId|whatsappConfig|instagramConfig|webWidgetConfig\\.securitySettings)',
];
const OF_ANY = [
  '\\w+(?:Tool|Toolset)\\.(?:url|serverAddress|connection|fileCorpus|customHeaders)',
  '\\w+(?:Tool|Toolset|Function|Agent\\.a2aConfig)\\.(?:apiAuthentication|authConfig|tlsConfig|serviceDirectoryConfig)',
  'dataStoreTool\\.(?:\\w+\\.)*(?:dataStore|dataStores|engine)',
  'remoteDialogflowAgent\\.(?:agent|flowId|environmentId)',
  '(?:\\w+\\.)+agentCard\\.supportedInterfaces\\.(?:url|tenant)',
];
const APP_SETTING = new RegExp(`^(?:${OF_THE_APP.join('|')})$`);
const SETTING = new RegExp(`^(?:${OF_ANY.join('|')})$`);
const VARIABLE = /^variableDeclarations\.schema\.(?:.*\.)?default\b/;
/** Under a secret's name, these still only say what kind of value it is. */
const DESCRIBING = new Set(['type', 'description']);
/** Their order means nothing, and two apps that were built apart have it differently. */
const UNORDERED = new Set(['tools', 'toolsets', 'toolsets.toolIds', 'childAgents', 'guardrails']);

/** One value that a stage sets for itself. */
export interface Setting {
  /** As they are, so only for comparing. A text or a list can hold several. */
  values: string[];
  isSecret: boolean;
  /** The fields around it, outermost first. */
  within: string[];
}

export interface Parted {
  /** It holds no secret and no stage setting. */
  shared: unknown;
  /** By field, such as `openApiTool.url`. */
  settings: Map<string, Setting>;
  /** The fields that `shared` has. */
  fields: Set<string>;
}

interface Place {
  path: string;
  /** The same with the names of list items, as people are shown it. */
  field: string;
  within: string[];
  isSetting: boolean;
  isSecret: boolean;
}

function isWholeAddress(value: string, { path }: Place): boolean {
  if (/\s/.test(value)) return false;
  return (
    value.startsWith('gs://') ||
    value.match(CLOUD_NAME)?.[0] === value ||
    (VARIABLE.test(path) && /^\w+:\/\//.test(value))
  );
}

/** `content` is from `contentOf`. */
export function partResource(type: string, content: unknown): Parted {
  const settings = new Map<string, Setting>();
  const fields = new Set<string>();

  function note(field: string, { within }: Place, found: string[], isSecret = false): undefined {
    if (found.length === 0) return;
    const setting = settings.get(field) ?? { values: [], within, isSecret: false };
    settings.set(field, setting);
    for (const value of found) setting.values.push(value);
    setting.isSecret ||= isSecret;
  }

  function ofText(value: string, at: Place): string {
    const isSchema = at.path.endsWith('.openApiSchema');
    const { text: rest, servers } = isSchema ? withoutServers(value) : { text: value, servers: [] };
    const { text, addresses, secrets } = partText(
      rest,
      isSchema ? 'schema' : /(?:^|\.)pythonCode$/.test(at.path) ? 'code' : 'prose',
    );
    const inside = { ...at, within: [...at.within, at.field] };
    note(`${at.field} (servers)`, inside, servers);
    note(`${at.field} (addresses)`, inside, addresses);
    note(`${at.field} (secrets)`, inside, secrets, true);
    return text;
  }

  function ofList(list: unknown[], at: Place): unknown[] {
    const within = [...at.within, at.field];
    const items = list.flatMap((item) => {
      // Not by position, or one new callback would move the settings of all that follow it.
      const name = isJson(item) && typeof item.name === 'string' ? maskSecrets(item.name) : '';
      const kept = walk(item, { ...at, within, field: `${at.field}[${name}]` });
      return kept === undefined ? [] : [kept];
    });
    return UNORDERED.has(at.path) ? items.toSorted((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1)) : items;
  }

  function ofFields(value: Json, at: Place): Json {
    const within = [...at.within, at.field];
    const entries = Object.entries(value).flatMap(([key, inner]) => {
      const path = at.path ? `${at.path}.${key}` : key;
      const kept = walk(inner, {
        path,
        field: at.field ? `${at.field}.${maskSecrets(key)}` : key,
        within,
        isSetting: at.isSetting || SETTING.test(path) || (type === 'App' && APP_SETTING.test(path)),
        isSecret: (at.isSecret && !(DESCRIBING.has(key) && typeof inner === 'string')) || isSecretField(key, value),
      });
      return kept === undefined ? [] : [[key, kept] as const];
    });
    return Object.fromEntries(entries);
  }

  function ofScalar(value: unknown, at: Place): unknown {
    const isSecret = at.isSecret && typeof value !== 'boolean';
    if (at.isSetting || isSecret || (typeof value === 'string' && isWholeAddress(value, at)))
      return note(at.field, at, [String(value)], isSecret);
    return typeof value === 'string' ? ofText(value, at) : value;
  }

  function ofContainer(value: Json | unknown[], at: Place): unknown {
    const wasEmpty = Object.keys(value).length === 0;
    if (wasEmpty) return at.isSetting ? note(at.field, at, ['{}']) : value;
    const kept = Array.isArray(value) ? ofList(value, at) : ofFields(value, at);
    // A tool's one field says what kind of tool it is, even if it holds nothing but settings.
    const staysEmpty = !at.path || (type !== 'App' && at.within.length === 1 && !at.isSetting);
    return Object.keys(kept).length > 0 || staysEmpty ? kept : undefined;
  }

  function walk(value: unknown, at: Place): unknown {
    const kept = Array.isArray(value) || isJson(value) ? ofContainer(value, at) : ofScalar(value, at);
    if (kept !== undefined) fields.add(at.field);
    return kept;
  }

  const shared = walk(content, { path: '', field: '', within: [], isSetting: false, isSecret: false });
  for (const setting of settings.values()) setting.values = [...new Set(setting.values)].toSorted();
  return { shared, settings, fields };
}

export function shownValue({ values, isSecret }: Setting): string {
  return isSecret ? MASK : values.map(maskSecrets).join(', ');
}
