import type { ModalView } from '@slack/types';
import type { Answer } from '../runtime/action.js';
import type { LaneContext } from '../runtime/context.js';
import { defineSpec } from '../runtime/spec.js';
import { say } from '../ui/answers.js';

const FORMS = defineSpec({ name: 'forms', uses: ['chat'] });
const TOO_LATE = say('The form could not be opened in time. Press the button again.');

/** Opens the form of a button, or tells whoever pressed it to press again. The button's panel must say `opensForm`. */
export async function showForm(lane: LaneContext, triggerId: string, view: ModalView): Promise<Answer> {
  return (await lane.part(FORMS).services.chat.forms.open(triggerId, view, lane.signal)) ? undefined : TOO_LATE;
}
