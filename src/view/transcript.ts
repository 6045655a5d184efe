import type { Chunk, Session } from '../google/session.js';
import { literal, utcTime } from './blocks.js';

function chunkMarkdown({ text, payload, typedPayload }: Chunk): string {
  if (text) return text;
  if (typedPayload?.type === 'tool_call') return `\n\n_Tool: ${literal(typedPayload.displayName)}_\n\n`;
  const data = payload ?? typedPayload?.value;
  if (!data) return '';
  return `\n\n_${literal(typedPayload?.displayName || 'Details')}_\n\n~~~json\n${JSON.stringify(data, null, 2)}\n~~~\n\n`;
}

/** A session's history as a Markdown document. Arc's thoughts are left out. */
export function transcript(session: Session, title: string): string {
  const started = session.createTime && `, started ${utcTime(session.createTime)}`;
  const requestor = session.requestor && ` by ${literal(session.requestor)}`;
  const messages = session.messages.flatMap((said) => [
    `## ${said.role === 'user' ? 'Request' : 'Arc'}, ${utcTime(said.eventTime)}`,
    said.chunks.map(chunkMarkdown).join('').trim(),
    ...said.attachedGcsUris.map((uri) => `Attached: ${literal(uri)}`),
  ]);
  const documents = session.artifacts.map(
    (each) => `- ${literal(each.displayName ?? each.id)}: ${literal(each.gcsUri)}`,
  );
  const parts = [
    `# ${literal(title)}`,
    `Session \`${session.name}\`${started ?? ''}${requestor ?? ''}`,
    ...messages,
    documents.length > 0 ? `## Documents\n\n${documents.join('\n')}` : '',
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
