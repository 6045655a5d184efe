import type { AnyChunk, KnownBlock } from '@slack/types';
import type { Form, Message } from '../message.js';

/** The stored, plain-data model of something that the bot shows. Its id is "<root ts>/<reference>". */
export interface Panel {
  type: string;
  id: string;
}

export type Task = Extract<AnyChunk, { type: 'task_update' }>;

/** What a writer needs to know of a panel whose text arrives piece by piece. Each member reads the panel as it is now. */
export interface Growing {
  /** More may come. */
  isLive(): boolean;
  /** Its work has not been let in yet, so it leaves the edits to those that run. */
  isQueued(): boolean;
  hasText(): boolean;
  /** Its first message notifies somebody, which only a post is sure to do. */
  notifies(): boolean;
  /** A change of this is news, which is shown without delay. */
  phase(): string;
  /** For Slack's status line, while there is no budget for a message. */
  statusLine(): string;
  /** The task cards of a native stream. */
  tasks(isClosing: boolean): Task[];
  /** The buttons of a native stream. */
  controls(): KnownBlock[];
  /** The text of a page that is safe to stream. Undefined once the text has grown past that page. */
  streamedPage(page: number): string | undefined;
}

/** All that a writer knows of a panel. The layers above supply one, so that the writers need not know the kinds. */
export interface View {
  messages(form: Form): Message[];
  /** The lane itself will change it again. Other panels leave the lane's record, which so stays small. */
  isOpen(): boolean;
  growing?: Growing;
  /** Whose share of Slack's budget it spends. */
  person?: string;
}

/** The part of a panel's id that people see, and can quote to find its log lines. */
export function referenceOf(panelId: string): string {
  return panelId.slice(panelId.indexOf('/') + 1);
}
