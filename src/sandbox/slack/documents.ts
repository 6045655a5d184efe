import type { Block, Saying, SlackFile } from './types.js';

// Canvases and Lists. Slack delivers a mention of one three ways: its id in `text`, an element, and an item of `files`.

export const CANVAS = 'application/vnd.slack-docs';
const ELEMENTS: Record<string, string> = { [CANVAS]: 'canvas', 'application/vnd.slack-list': 'list_record' };

type Attached = NonNullable<Saying['files']>[number];

export function canvas(title: string, html: string): Attached {
  const content = `<div class="quip-canvas-content">${html}</div>`;
  return { name: title, content, mimetype: CANVAS, extra: { name: '-', filetype: 'quip', size: 1 } };
}

export function list(title: string): Attached {
  return {
    name: title,
    content: '{}',
    mimetype: 'application/vnd.slack-list',
    extra: { name: 'list', filetype: 'list' },
  };
}

/** The title of an attached canvas or List, where it is typed, becomes a mention of it. */
export function withFileIds(text: string, files: SlackFile[] = []): string {
  return files.reduce((all, { id, title, mimetype }) => (ELEMENTS[mimetype] ? all.replaceAll(title, id) : all), text);
}

export function elementFor(word: string, files: SlackFile[]): Block | undefined {
  const type = ELEMENTS[files.find(({ id }) => id === word)?.mimetype ?? ''];
  return type ? { type, file_id: word } : undefined;
}
