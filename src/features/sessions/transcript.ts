import { foldAll } from '../../conversation/fold/fold.js';
import { eventsOfChunk, textOf, type Chunk, type Session, type SessionMessage } from '../../google/session.js';
import { literal, utcTime } from '../../ui/blocks.js';
import type { Asked } from './spec.js';

/** A part of the document, such as a receipt. */
export interface Dated {
  at: number;
  markdown: string;
}

function chunkMarkdown(chunk: Chunk): string {
  const { text, payload, typedPayload } = chunk;
  if (text) return text;
  const { tools, cards, hasUnread } = foldAll(eventsOfChunk(chunk, 0));
  if (hasUnread) return '\n\n_A part that the bot cannot read. The console shows it._\n\n';
  if (tools[0]) return `\n\n_Tool: ${literal(tools[0].name)}_\n\n`;
  // A stored card says PENDING for ever, so only what it asked is given. Its decision follows.
  if (cards[0]) {
    const { tool, context, questions } = cards[0];
    const asked = [context ?? '', ...questions.map(({ question }) => question)].filter(Boolean).map(literal);
    return `\n\n_Card${tool ? ` for ${literal(tool)}` : ''}_${asked.map((line) => `\n\n> ${line}`).join('')}\n\n`;
  }
  const data = payload ?? typedPayload?.value;
  if (!data) return '';
  return `\n\n_${literal(typedPayload?.displayName || 'Details')}_\n\n~~~json\n${JSON.stringify(data, null, 2)}\n~~~\n\n`;
}

function headingOf({ by, as }: Asked, time: string | number): string {
  const when = utcTime(time);
  const name = literal(by.name);
  switch (as.kind) {
    case 'request':
      return `## Request by ${name}, ${when}`;
    case 'result':
      return `## Result of long work that ${name} asked for, ${when}`;
    case 'answer':
      return `## Answer by ${name}, ${when}`;
    case 'decision': {
      const verdict = { approved: 'Approved', declined: 'Declined', replied: 'Not approved, but answered in words' }[
        as.verdict
      ];
      return `## Decision by ${name}, ${when}\n\n${verdict}${as.tool ? `: ${literal(as.tool)}` : ''}.`;
    }
  }
}

function messageMarkdown(said: SessionMessage, asked: Asked | undefined): string {
  const body = [
    said.chunks.map(chunkMarkdown).join('').trim(),
    ...said.attachedGcsUris.map((uri) => `Attached: ${literal(uri)}`),
  ];
  const own = `## Arc, ${utcTime(said.eventTime)}`;
  const unknown = `## ${textOf(said) ? 'Request' : 'Answer to a card, or result of long work'}, ${utcTime(said.eventTime)}`;
  // Whether the session keeps a message for a decision is not published.
  const headings =
    said.role === 'user'
      ? [asked ? headingOf(asked, said.eventTime) : unknown]
      : [asked && headingOf(asked, asked.at), own];
  return [...headings, ...body].filter(Boolean).join('\n\n');
}

/** A session's history as a Markdown document. Arc's thoughts are left out. Google's clock is `offsetMs` ahead. */
export function transcript(session: Session, title: string, log: Asked[], receipts: Dated[], offsetMs: number): string {
  const started = session.createTime && `, started ${utcTime(session.createTime)}`;
  const requestor = session.requestor && ` under the Google account ${literal(session.requestor)}`;
  const unplaced = receipts.toSorted((a, b) => a.at - b.at);
  const receiptsBefore = (at: number): string[] =>
    unplaced.splice(0, unplaced.filter((each) => each.at < at).length).map(({ markdown }) => markdown);
  const messages = session.messages.flatMap((said, index) => {
    const asked = log.findLast((each) => each.index === index);
    const isNewTurn = asked || said.role === 'user';
    return [
      ...(isNewTurn ? receiptsBefore(asked?.at ?? Date.parse(said.eventTime) - offsetMs) : []),
      messageMarkdown(said, asked),
    ];
  });
  const documents = session.artifacts.map(
    (each) => `- ${literal(each.displayName ?? each.id)}: ${literal(each.gcsUri)}`,
  );
  const parts = [
    `# ${literal(title)}`,
    `Session \`${session.name}\`${started ?? ''}${requestor ?? ''}`,
    ...messages,
    ...receiptsBefore(Infinity),
    documents.length > 0 ? `## Documents\n\n${documents.join('\n')}` : '',
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
