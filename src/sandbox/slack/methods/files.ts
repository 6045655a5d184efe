import { z } from 'zod';
import { acceptBlocks } from '../block-kit.js';
import { postAsBot } from '../bot-writes.js';
import { refuse } from '../refusal.js';
import type { Json } from '../types.js';
import { wireFile } from '../wire.js';
import { BOT_USER, type StoredFile, type Workspace } from '../workspace.js';
import { json, optional, required, TIER_4, type Method } from '../arguments.js';

const MIME_TYPES: Record<string, string> = {
  csv: 'text/csv',
  gif: 'image/gif',
  html: 'text/html',
  jpeg: 'image/jpeg',
  jpg: 'image/jpeg',
  json: 'application/json',
  md: 'text/markdown',
  pdf: 'application/pdf',
  png: 'image/png',
  webp: 'image/webp',
  zip: 'application/zip',
  ...Object.fromEntries(['txt', 'log', 'diff', 'py', 'yaml', 'yml'].map((extension) => [extension, 'text/plain'])),
};
const filesSchema = z.array(z.object({ id: z.string(), title: z.string().optional() })).min(1);

export function addFile(workspace: Workspace, name: string, fields: Partial<StoredFile>): StoredFile {
  const file: StoredFile = {
    id: workspace.nextId('F'),
    name,
    title: name,
    user: BOT_USER,
    bytes: Buffer.alloc(0),
    length: 0,
    stage: 'complete',
    shares: [],
    ...fields,
    mimetype: fields.mimetype ?? MIME_TYPES[name.split('.').at(-1)?.toLowerCase() ?? ''] ?? 'application/octet-stream',
  };
  workspace.files.set(file.id, file);
  return file;
}

function checkType({ settings }: Workspace, name: string, step: 'reserve' | 'complete'): void {
  const isRefused = settings.refusedFileTypes.some((type) => name.toLowerCase().endsWith(`.${type}`));
  if (isRefused && settings.refuseFileTypeAt === step) refuse('file_type_not_allowed');
}

function reserve(workspace: Workspace, args: Json): Json {
  const name = required(args, 'filename');
  const length = Number(required(args, 'length'));
  if (!(length >= 1)) refuse('missing_argument');
  if (length > 2 ** 30) refuse('file_upload_size_restricted');
  if (args.snippet_type && length > 2 ** 20) refuse('snippet_too_large');
  if ((optional(args, 'alt_txt') ?? '').length > 1000) refuse('alt_txt_too_large');
  checkType(workspace, name, 'reserve');
  const { id } = addFile(workspace, name, { length, stage: 'reserved' });
  return { file_id: id, upload_url: `${workspace.origin}/upload/${id}` };
}

function complete(workspace: Workspace, args: Json): Json {
  const named = filesSchema.safeParse(json(args, 'files')).data ?? refuse('invalid_arguments');
  const files = named.map(({ id }) => {
    const file = workspace.files.get(id);
    return file?.stage === 'uploaded' ? file : refuse('file_not_found');
  });
  const id = optional(args, 'channel_id') ?? optional(args, 'channels');
  const channel = id && workspace.writable(id).id;
  const threadTs = channel && workspace.threadFor(channel, optional(args, 'thread_ts'), 'invalid_thread_ts');
  for (const file of files) checkType(workspace, file.name, 'complete');
  const text = optional(args, 'initial_comment') ?? '';
  const blocks = text ? [] : acceptBlocks(json(args, 'blocks', 'invalid_blocks') ?? [], 'message');
  for (const [index, file] of files.entries()) {
    Object.assign(file, { stage: 'complete', title: named[index]?.title ?? file.name });
  }
  if (channel) {
    const draft = { channel, threadTs, text, blocks, files, subtype: 'file_share', unfurls: true };
    workspace.after(workspace.settings.fileShareDelayMs, () => postAsBot(workspace, draft));
  }
  return { files: files.map((file) => wireFile(workspace, file)) };
}

function info(workspace: Workspace, args: Json): Json {
  const file = workspace.files.get(required(args, 'file'));
  return file?.stage === 'complete' ? { file: wireFile(workspace, file) } : refuse('file_not_found');
}

export const fileMethods: Record<string, Method> = {
  'files.getUploadURLExternal': { scope: 'files:write', perMinute: TIER_4, run: reserve },
  'files.completeUploadExternal': { scope: 'files:write', perMinute: TIER_4, run: complete },
  'files.info': { scope: 'files:read', perMinute: TIER_4, run: info },
};
