import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const folder = process.env.ARC_REFERENCE_DIR;
if (!folder)
  throw new Error("Set ARC_REFERENCE_DIR to a folder that holds Google's *.sse recordings and *discovery.json.");

const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path));

export const recordings = new Map(
  paths.filter((path) => path.endsWith('.sse')).map((path) => [basename(path, '.sse'), readFileSync(path)]),
);

const discovery = JSON.parse(
  readFileSync(
    paths.find((path) => path.endsWith('discovery.json'))!,
    'utf8',
  ),
);

function methodsIn(resource: any): any[] {
  return [...Object.values(resource.methods ?? {}), ...Object.values(resource.resources ?? {}).flatMap(methodsIn)];
}

export const methods = methodsIn(discovery);

/** How a value breaks a schema of the discovery document. */
export function breaches(value: any, given: any, at = 'body'): string[] {
  const schema = given.$ref ? discovery.schemas[given.$ref] : given;
  if (schema.type === 'any') return [];
  if (schema.type === 'array')
    return Array.isArray(value) ? value.flatMap((item) => breaches(item, schema.items, `${at}[]`)) : [at];
  if (typeof value !== (schema.type === 'integer' ? 'number' : schema.type)) return [`${at} is no ${schema.type}`];
  if (schema.enum && !schema.enum.includes(value)) return [`${at} cannot be ${value}`];
  if (schema.type !== 'object') return [];
  return Object.entries(value).flatMap(([key, each]) => {
    const field = schema.properties?.[key] ?? schema.additionalProperties;
    return field ? breaches(each, field, `${at}.${key}`) : [`${at}.${key} is unknown`];
  });
}

/** The names in a `fields` parameter that an answer of this schema does not have. Google refuses such a call. */
export function unknownFields(fields: string, given: any): string[] {
  const resolve = (schema: any): any => (schema?.items ? resolve(schema.items) : discovery.schemas[schema?.$ref]);
  const within = [resolve(given)];
  return [...fields.matchAll(/(\w+)(\(?)(\)*)/g)].flatMap(([, name, opens, closes]) => {
    const field = within.at(-1)?.properties?.[name!];
    if (opens) within.push(resolve(field));
    within.length -= closes!.length;
    return field ? [] : [name!];
  });
}
