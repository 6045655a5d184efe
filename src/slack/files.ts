import type { Readable } from 'node:stream';
import type { FilesGetUploadURLExternalResponse, FilesInfoResponse } from '@slack/web-api';
import { request, type Dispatcher } from 'undici';
import { parseFiles, type SlackFile } from './events/content.js';
import type { SlackApi } from './api.js';
import { asSlackError, refusalOf, SlackError } from './error.js';
import { CANVAS } from './events/inline.js';
import type { Place } from './place.js';

/** The only hosts that are shown the token. On Enterprise Grid a download is redirected to the last. */
const FILE_ORIGINS = ['https://files.slack.com', 'https://files.slack-gov.com', 'https://files-origin.slack.com'];
const MOST_REDIRECTS = 3;
const DOWNLOAD_ATTEMPTS = 4;
/** What Slack may answer to a second completion of one upload, and to one that it has discarded. */
const SPENT_UPLOAD = /^file_not_found$|^file_deleted$|already/;

function downloadFailure(status: number): SlackError {
  const isGone = status === 404 || status === 410;
  return isGone
    ? new SlackError('download', 'refused', 'file_not_found')
    : new SlackError('download', 'unsent', `http_${status}`);
}

/** Files to and from Slack, as streams. */
export class SlackFiles {
  readonly #origins: string[];

  constructor(
    private readonly api: SlackApi,
    private readonly token: string,
    apiUrl: string,
    private readonly dispatcher: Dispatcher,
    fileOrigins = FILE_ORIGINS,
  ) {
    this.#origins = [...fileOrigins, new URL(apiUrl).origin];
  }

  /** Events in shared channels may carry only a file's id. */
  async complete(file: SlackFile, signal: AbortSignal): Promise<SlackFile> {
    if (file.url) return file;
    const info: FilesInfoResponse = await this.api.call('files.info', { file: file.id }, { signal });
    return parseFiles([info.file])[0] ?? file;
  }

  /** Tries a few times, because a file that is left out costs its sender a second message. */
  async download(file: SlackFile, signal: AbortSignal): Promise<Readable> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.#fetch(file, signal);
      } catch (error) {
        if (signal.aborted || refusalOf(error) || attempt + 1 >= DOWNLOAD_ATTEMPTS) throw error;
        await this.api.pause(attempt, signal);
      }
    }
  }

  /** Redirects are followed here, because the token must go along, and to Slack's hosts alone. */
  async #fetch(file: SlackFile, signal: AbortSignal): Promise<Readable> {
    let url = URL.parse(file.url ?? '');
    for (let hops = 0; hops <= MOST_REDIRECTS && url && this.#origins.includes(url.origin); hops++) {
      const { statusCode, headers, body } = await request(url, {
        headers: { authorization: `Bearer ${this.token}` },
        dispatcher: this.dispatcher,
        signal,
      });
      // Without access Slack answers 200 with its login page. Only the size tells that from a real HTML file.
      // A canvas is HTML of another size than Slack says, so its reader must look at it.
      const isHtml = String(headers['content-type']).startsWith('text/html');
      const hasOtherSize = !!headers['content-length'] && Number(headers['content-length']) !== file.size;
      const isLogin =
        statusCode === 200 && isHtml && file.mimetype !== CANVAS && (file.mimetype !== 'text/html' || hasOtherSize);
      if (statusCode === 200 && !isLogin) return body;
      await body.dump();
      if (!headers.location)
        throw isLogin ? new SlackError('download', 'refused', 'login_page') : downloadFailure(statusCode);
      url = URL.parse(String(headers.location), url.href);
    }
    throw new SlackError('download', 'refused', 'not_on_slack');
  }

  /** Sends the bytes and resolves to the file's id. Nobody sees the file until it is shared. */
  async upload(
    name: string,
    sizeBytes: number,
    open: () => Promise<Readable | Buffer>,
    signal: AbortSignal,
  ): Promise<string> {
    const args = { filename: name, length: sizeBytes };
    const slot: FilesGetUploadURLExternalResponse = await this.api.call('files.getUploadURLExternal', args, { signal });
    const response = await request(slot.upload_url ?? '', {
      method: 'POST',
      headers: { 'content-type': 'application/octet-stream', 'content-length': String(sizeBytes) },
      body: await open(),
      dispatcher: this.dispatcher,
      signal,
    }).catch((error: unknown) => Promise.reject(asSlackError('upload', error)));
    await response.body.dump();
    if (response.statusCode === 200 && slot.file_id) return slot.file_id;
    // Whatever Slack holds against a file, it says at the step before or the step after.
    throw new SlackError('upload', 'unsent', `http_${response.statusCode}`);
  }

  /**
   * Slack completes an upload once only, so calling this again after a failure cannot double a file. Resolves to false
   * if Slack has discarded the upload.
   */
  async share(id: string, title: string, { channel, root }: Place, signal: AbortSignal): Promise<boolean> {
    const args = { files: [{ id, title }], channel_id: channel, thread_ts: root };
    try {
      await this.api.call('files.completeUploadExternal', args, { signal, attempts: 1 });
      return true;
    } catch (error) {
      const refusal = refusalOf(error);
      if (signal.aborted || (refusal && !SPENT_UPLOAD.test(refusal))) throw error;
      // What Slack answers to a second completion is not documented, so the file itself is asked.
      const state = await this.#stateOf(id, signal);
      if (state === 'shared') return true;
      if (refusal) return state === 'unshared';
      throw error;
    }
  }

  /** A file shows in its thread a little after its completion, so `unshared` may be about to change. */
  async #stateOf(id: string, signal: AbortSignal): Promise<'shared' | 'unshared' | 'unknown to Slack'> {
    try {
      const { file }: FilesInfoResponse = await this.api.call(
        'files.info',
        { file: id },
        { signal, attempts: Infinity },
      );
      return Object.keys(file?.shares ?? {}).length > 0 ? 'shared' : 'unshared';
    } catch (error) {
      if (!refusalOf(error)) throw error;
      // Somebody has seen it, and deleted it.
      return refusalOf(error) === 'file_deleted' ? 'shared' : 'unknown to Slack';
    }
  }
}
