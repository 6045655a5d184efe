import type { Answer } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { defineSpec } from '../../runtime/spec.js';
import { refusalOf } from '../../slack/error.js';
import { explainRefusal } from '../../slack/refusals.js';
import { fleeting, say } from '../../ui/answers.js';
import { fileName } from './names.js';

const SERVICES = defineSpec({ name: 'private-file', uses: ['files', 'chat'] });
/** The person waits for the answer, and can ask again. */
const MOST_ATTEMPTS = 4;

/** Puts a file into a person's DM with the bot, under `intro`. Resolves to where it is, or why it is not there. */
export async function sendPrivateFile(
  lane: LaneContext,
  user: string,
  file: { name: string; text: string; intro: string; times?: number[] },
): Promise<Answer> {
  const { files, chat } = lane.part(SERVICES).services;
  const { signal } = lane;
  const name = fileName(file.name);
  const bytes = Buffer.from(file.text);
  if (bytes.length === 0) return say(`${name} was not sent: it is empty.`);
  let fileId: string | undefined;
  let channel: string | undefined;
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    if (attempt > 0) await lane.pause(attempt - 1);
    try {
      // The upload comes first, so that no intro announces a file that Slack would not take.
      fileId ??= await files.upload(name, bytes.length, () => Promise.resolve(bytes), signal);
      channel ??= await chat.openDm(user, say(file.intro, file.times), signal);
      if (await files.share(fileId, name, { channel }, signal)) return fleeting(say(`${name} is in your DM with Arc.`));
      fileId = undefined;
    } catch (error) {
      signal.throwIfAborted();
      lane.log.warn({ err: error }, 'a file could not be delivered');
      const code = refusalOf(error);
      if (code) return say(`${name} was not sent. ${explainRefusal(code)}`);
    }
  }
  return say(`${name} may not have reached your DM with Arc: the upload kept failing. Try again.`);
}
