import { z } from 'zod';
import { parseBody } from './bodies.js';
import { listCalls } from './call-list.js';
import { invalid } from './errors.js';
import { APP, appOf, found, PAGING, v1beta, type Request, type Route } from './route.js';

const SESSION_ID = /^[a-zA-Z0-9][\w-]{4,62}$/;

const idOf = ({ name }: Request): string => name.slice(name.lastIndexOf('/') + 1);

const runSession = z.strictObject({
  config: z.strictObject({
    deployment: z.string().optional(),
    useToolFakes: z.boolean().optional(),
    timeZone: z.string().optional(),
    entryAgent: z.string().optional(),
  }),
  inputs: z
    .array(
      z.union([
        z.strictObject({ text: z.string().min(1) }),
        z.strictObject({ variables: z.record(z.string(), z.unknown()) }),
      ]),
    )
    .min(1),
});

export const callerRoutes: Route[] = [
  {
    method: 'runSession',
    verb: 'POST',
    path: v1beta(`${APP}/sessions/[^/:]+`, ':runSession'),
    permission: 'ces.sessions.runSession',
    quota: 'generative',
    handle(request) {
      const { config, inputs } = parseBody(runSession, request.body);
      const id = idOf(request);
      if (!SESSION_ID.test(id)) throw invalid(`Invalid session id: ${id}`);
      const input = {
        text: inputs.flatMap((each) => ('text' in each ? each.text : [])).join(' '),
        variables: inputs.find((each) => 'variables' in each)?.variables,
        deployment: config.deployment,
      };
      return { outputs: request.google.callers.say(appOf(request), id, input) };
    },
  },
  {
    method: 'conversations.get',
    verb: 'GET',
    path: v1beta(`${APP}/conversations/[^/:]+`),
    permission: 'ces.conversations.get',
    quota: 'reads',
    handle: (request) => found(request.google.callers.get(appOf(request), idOf(request)), request.name),
  },
  {
    method: 'conversations.list',
    verb: 'GET',
    path: v1beta(APP, '/conversations'),
    permission: 'ces.conversations.list',
    quota: 'reads',
    query: [...PAGING, 'source', 'sources'],
    handle: (request) => listCalls(request.google.callers, appOf(request), request.query),
  },
];
