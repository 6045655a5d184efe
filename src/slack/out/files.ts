import type { Readable } from 'node:stream';
import type { FilesGetUploadURLExternalResponse, FilesInfoResponse } from '@slack/web-api';
import { request, type Dispatcher } from 'undici';
import type { SlackFile } from '../../turn/request.js';
import { parseFiles } from '../in/content.js';
import type { SlackApi } from './api.js';
import { asSlackError, refusalOf, SlackError } from './error.js';
import type { Place } from './history.js';

const FILE_ORIGINS = ['https://files.slack.com', 'https://files.slack-gov.com'];
const MOST_REDIRECTS = 3;

function httpFailure(step: string, status: number): SlackError {
  return new SlackError(
    step,
    status >= 500 || status === 429 || status === 408 ? 'unsent' : 'refused',
    `http_${status}`,
  );
}

/** Files to and from Slack, as streams. */
export class SlackFiles {
  readonly #origins: string[];

  constructor(
    private readonly api: SlackApi,
    private readonly token: string,
    apiUrl: string,
    private readonly dispatcher: Dispatcher,
  ) {
    this.#origins = [...FILE_ORIGINS, new URL(apiUrl).origin];
  }

  /** Events in shared channels may carry only a file's id. */
  async complete(file: SlackFile, signal: AbortSignal): Promise<SlackFile> {
    if (file.url) return file;
    const info: FilesInfoResponse = await this.api.call('files.info', { file: file.id }, { signal });
    return parseFiles([info.file])[0] ?? file;
  }

  /** Redirects are followed here, because the token must go along, and to Slack's hosts alone. */
  async download(file: SlackFile, signal: AbortSignal): Promise<Readable> {
    let url = URL.parse(file.url ?? '');
    for (let hops = 0; hops <= MOST_REDIRECTS && url && this.#origins.includes(url.origin); hops++) {
      const { statusCode, headers, body } = await request(url, {
        headers: { authorization: `Bearer ${this.token}` },
        dispatcher: this.dispatcher,
        signal,
      });
      // Without access Slack answers 200 with its login page. Only the size tells that from a real HTML file.
      const isHtml = String(headers['content-type']).startsWith('text/html');
      const hasOtherSize = !!headers['content-length'] && Number(headers['content-length']) !== file.size;
      const isLogin = isHtml && (file.mimetype !== 'text/html' || hasOtherSize);
      if (statusCode === 200 && !isLogin) return body;
      await body.dump();
      if (!headers.location)
        throw isLogin ? new SlackError('download', 'refused', 'login_page') : httpFailure('download', statusCode);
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
    throw httpFailure('upload', response.statusCode);
  }

  /**
   * Slack completes an upload once only, so repeating this cannot double a file. Resolves to false if Slack has
   * discarded the upload.
   */
  async share(id: string, title: string, { channel, root }: Place, signal: AbortSignal): Promise<boolean> {
    const patience = { signal, attempts: Infinity };
    try {
      await this.api.call(
        'files.completeUploadExternal',
        { files: [{ id, title }], channel_id: channel, thread_ts: root },
        patience,
      );
      return true;
    } catch (error) {
      if (!/^file_|already/.test(refusalOf(error) ?? '')) throw error;
    }
    return this.api.call('files.info', { file: id }, patience).then(
      () => true,
      (error: unknown) => (refusalOf(error) ? refusalOf(error) === 'file_deleted' : Promise.reject(error)),
    );
  }
}
