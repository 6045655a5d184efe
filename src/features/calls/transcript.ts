import type { CallTurn, Conversation } from '../../google/conversations.js';
import type { AppMessage } from '../../google/messages.js';
import type { ToolRun } from '../../google/spans.js';
import { SIGN_WORDS, troublesByTurn, type Sign, type Trouble } from '../../studio/calls/signs.js';
import { clip, plural } from '../../ui/blocks.js';
import { cutAround, type Piece } from './cut.js';

/** Of one call. The longest request that Arc takes is not published. */
export const MOST_CHARS = 12_000;
/** At this size the opening, the end and a turn for each of the five signs all fit. */
const LEAST_TURN_CHARS = 1_600;
const LEAST_LINE_CHARS = 200;
const MOST_DATA_CHARS = 4_000;
const REST = ' [the rest of this line is left out]';

export interface Transcript {
  /** Empty for a conversation in which nothing was recorded. */
  text: string;
  /** Set if it was too long. It counts turns. */
  cut?: { kept: number; of: number; hasTrouble: boolean };
}

/** JSON on one line and with no `<`, so that nothing a caller says can pass for a speaker's turn or for the end. */
function quoted(value: unknown): string {
  return JSON.stringify(value).replace(
    /[<\u0085\u2028\u2029]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function data(value: unknown): string {
  return clip(quoted(value), MOST_DATA_CHARS);
}

function linesOf({ role, chunks }: AppMessage): string[] {
  const who = role.toLowerCase() === 'user' ? 'Caller' : `Agent ${quoted(role)}`;
  return chunks.flatMap(({ text, transcript, toolCall, toolResponse, agentTransfer, updatedVariables, payload }) => {
    if (text ?? transcript) return `${who}: ${quoted(text ?? transcript)}`;
    if (toolCall) {
      const toolset = toolCall.toolset ? ` of the toolset ${quoted(toolCall.toolset)}` : '';
      return `${who} calls the tool ${quoted(toolCall.name)}${toolset} with ${data(toolCall.args)}`;
    }
    if (toolResponse) return `The tool ${quoted(toolResponse.name)} returns ${data(toolResponse.response)}`;
    if (agentTransfer) return `${who} transfers the call to ${quoted(agentTransfer)}`;
    if (updatedVariables) return `Variables are set: ${data(updatedVariables)}`;
    return payload ? `${who} sends the payload ${data(payload)}` : [];
  });
}

function callbackLine({ name, isFake, details }: ToolRun): string {
  const tool = name ? `the tool ${quoted(name)}` : 'a tool whose name Google did not keep';
  const more = Object.keys(details).length > 0 ? `: ${data(details)}` : '';
  return `In this turn a callback calls ${tool}${isFake ? ', and its fake answers' : ''}${more}`;
}

/** What only the spans show stands after the turn's messages, since the two cannot be put in one order. */
function turnLines({ messages, trace: { callbackTools, faked, guardrails, latencyMs } }: CallTurn): string[] {
  return [
    ...messages.flatMap(linesOf),
    ...faked.map((name) => `In this turn a fake answers for the tool ${quoted(name)}`),
    ...callbackTools.map(callbackLine),
    ...guardrails.map(
      ({ name, reason }) =>
        `In this turn ${name ? `the guardrail ${quoted(name)}` : 'a guardrail'} fires${reason ? `: ${data(reason)}` : ''}`,
    ),
    ...(latencyMs === undefined ? [] : [`In this turn the caller waits ${Math.round(latencyMs)} ms for the answer`]),
  ];
}

function signsIn(troubles: Trouble[] = []): Sign[] {
  return [...new Set(troubles.map(({ sign }) => sign))];
}

/** A turn taken apart into turns of one line each, so that each line can be judged. */
function apart({ messages, trace }: CallTurn): CallTurn[] {
  const none = { ...trace, faked: [], callbackTools: [], guardrails: [], latencyMs: undefined };
  const traces = [
    ...trace.faked.map((name) => ({ ...none, faked: [name] })),
    ...trace.callbackTools.map((run) => ({ ...none, callbackTools: [run] })),
    ...trace.guardrails.map((fired) => ({ ...none, guardrails: [fired] })),
    { ...none, latencyMs: trace.latencyMs },
  ];
  return [
    ...messages.flatMap((said) =>
      said.chunks.map((chunk) => ({ messages: [{ ...said, chunks: [chunk] }], trace: none })),
    ),
    ...traces.map((each) => ({ messages: [], trace: each })),
  ];
}

function linePieces(turn: CallTurn): Piece[] {
  const parts = apart(turn);
  const troubles = troublesByTurn(parts);
  return parts.flatMap((part, index) =>
    turnLines(part).map((line) => ({
      length: line.length,
      signs: signsIn(troubles[index]),
      within: (mostChars) => (line.length > mostChars ? clip(line, mostChars - REST.length) + REST : line),
    })),
  );
}

/** Its heading names its signs, because a cut may take the very field that shows one. */
function turnPiece(turn: CallTurn, index: number, signs: Sign[]): Piece {
  const shows = signs.map((sign) => `. ${SIGN_WORDS[sign]}`).join('');
  const heading = `[Turn ${index + 1}${shows}]\n`;
  const whole = heading + turnLines(turn).join('\n');
  return {
    length: whole.length,
    signs,
    within: (mostChars) =>
      whole.length > mostChars
        ? heading + cutAround(linePieces(turn), mostChars - heading.length, LEAST_LINE_CHARS, 'Line').text
        : whole,
  };
}

export function transcriptOf({ turns }: Conversation): Transcript {
  const unknown = turns.reduce((sum, { trace }) => sum + trace.unknownGuardrails, 0);
  const last = unknown > 0 ? [`Google did not keep the outcome of ${plural(unknown, 'guardrail check')}`] : [];
  const whole = [...turns.flatMap(turnLines), ...last].join('\n');
  if (whole.length <= MOST_CHARS) return { text: whole };
  const troubles = troublesByTurn(turns);
  const pieces = turns.map((turn, index) => turnPiece(turn, index, signsIn(troubles[index])));
  const { text, kept } = cutAround(pieces, MOST_CHARS - ['', ...last].join('\n').length, LEAST_TURN_CHARS, 'Turn');
  const hasTrouble = troubles.some((each) => each.length > 0);
  return { text: [text, ...last].join('\n'), cut: { kept, of: turns.length, hasTrouble } };
}
