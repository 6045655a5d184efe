import type { TurnState } from '../../conversation/fold/state.js';
import { isSmall } from '../../conversation/reply/extras.js';
import { shownPart } from '../../conversation/reply/view.js';
import type { Thread } from '../../conversation/thread.js';
import type { Principal } from '../../google/accounts.js';
import type { Outline } from '../../google/session.js';
import { explain, sendFile } from './deliveries.js';
import { documentName } from './names.js';
import { FILES } from './spec.js';

/** The documents of a turn, from their deltas where all of those reached us. */
function sendArtifacts(thread: Thread, turn: TurnState, principal: Principal): void {
  const { state: files } = thread.part(FILES);
  for (const { id, name: given, mimeType, gcsUri: uri, content, state, intact } of turn.artifacts) {
    const name = documentName(given, uri, mimeType);
    const text = turn.missed && !intact ? undefined : content;
    const source = text === undefined ? uri && { uri, principal } : { text };
    // Announced again, with nothing new.
    if (content === undefined && uri && files.artifacts.includes(uri)) continue;
    // The session's list may yet have it.
    if (state !== 'failed' && turn.missed && !source) continue;
    if (state === 'complete' && source) files.deliveries.push({ name, source, uri });
    else explain(thread, name, state === 'open' ? 'Arc did not finish it' : 'Arc could not save it', uri);
    if (uri) delete files.revisions[uri];
    if (source || state === 'failed') files.artifacts.push(id, uri ?? name);
  }
}

/** The session's documents that no stream brought. */
export function sendStoredArtifacts(thread: Thread, session: Outline, principal: Principal): void {
  const { state: files } = thread.part(FILES);
  const latest = new Map(session.artifacts.map((artifact) => [artifact.gcsUri, artifact]));
  for (const { id, displayName, gcsUri: uri, mimeType, createTime } of latest.values()) {
    const name = documentName(displayName, uri, mimeType);
    const known = files.revisions[uri];
    if (createTime) files.revisions[uri] = createTime;
    // Written anew at the same address.
    if (known && createTime && known !== createTime) files.deliveries.push({ name, source: { uri, principal }, uri });
    if (files.artifacts.includes(uri)) continue;
    // A streamed document whose address never came was noted under its name.
    const streamed = files.artifacts.indexOf(name);
    if (streamed >= 0) files.artifacts[streamed] = uri;
    else if (!id || !files.artifacts.includes(id)) files.deliveries.push({ name, source: { uri, principal }, uri });
    if (streamed < 0) files.artifacts.push(uri);
  }
}

/** The files that belong to an answer. */
export function sendAnswerFiles(thread: Thread, said: TurnState, principal: Principal): void {
  const rest = said.text.slice(shownPart(said.text).length);
  if (rest) sendFile(thread, 'Rest of the answer.md', rest);
  for (const payload of said.payloads) {
    if (!isSmall(payload)) sendFile(thread, `${payload.title}.json`, JSON.stringify(payload.value, null, 2));
  }
  sendArtifacts(thread, said, principal);
}
