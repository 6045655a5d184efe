// Each of these must fail to compile. compiler.test.ts has the compiler check that they do.
import { z } from 'zod';
import { defineFeature, threadPanel } from '../../src/conversation/feature.js';
import type { Thread } from '../../src/conversation/thread.js';
import { next } from '../../src/conversation/reply/machine.js';
import { SESSIONS, type ForgetPrompt } from '../../src/features/sessions/spec.js';
import type { Cause } from '../../src/runtime/action.js';
import { originSchema } from '../../src/runtime/action.js';
import type { Mail } from '../../src/runtime/mail.js';
import { defineSpec } from '../../src/runtime/spec.js';
import { housekeeping } from '../../src/studio/gate/gate.js';
import { actions } from '../../src/ui/blocks.js';
import { pack } from '../../src/ui/pack.js';
import type { Buttons } from '../../src/ui/buttons.js';
import { OwnFailure } from '../../src/ui/failure.js';

export function misspelt(thread: Thread, prompt: ForgetPrompt) {
  // @ts-expect-error a state
  thread.part(SESSIONS).update(prompt, { status: { kind: 'runing' } });
  // @ts-expect-error a turn's state
  next({ state: 'runing' }, { kind: 'accepted' });
  // @ts-expect-error a failure
  return new OwnFailure('IN_DOUT');
}

export async function undeclared(thread: Thread, mail: Mail, cause: Cause) {
  // @ts-expect-error a kind of request
  thread.part(SESSIONS).enqueue({ kind: 'archive' }, cause);
  // @ts-expect-error a kind of entry
  await mail.send(SESSIONS.entry, thread.name, 'id', { kind: 'archive' });
  // @ts-expect-error a service
  return thread.part(SESSIONS).services.admission;
}

export async function roundTheGate(thread: Thread, signal: AbortSignal) {
  const { studio, lock } = thread.google('shared');
  // @ts-expect-error no permit
  await studio.moveDeployment('app', 'phone', { versionId: '1' }, signal);
  // @ts-expect-error a permit of one's own making
  await studio.restore('app', '1', { kind: 'write', beforeSend: () => Promise.resolve() }, signal);
  // @ts-expect-error housekeeping's permit for a write
  await lock.set('app', { locked: false }, housekeeping(thread), signal);
}

const request = z.object({ kind: z.literal('archive') });
// @ts-expect-error nothing handles the request
defineFeature(defineSpec({ name: 'a', uses: [], request }), { requests: {} });

const entry = originSchema.extend({ kind: z.literal('archive') });
// @ts-expect-error nothing handles the entry
defineFeature(defineSpec({ name: 'b', uses: [], entry }), {});
// @ts-expect-error a person's entry would pass no access check
defineFeature(defineSpec({ name: 'c', uses: [], entry }), { entries: { archive: { from: 'bot', apply: () => {} } } });

// @ts-expect-error nothing handles the verb
threadPanel({ render: (_panel: object, _button: Buttons<'archive'>) => [], buttons: {} });
threadPanel({
  // @ts-expect-error the verb is not declared
  render: (_panel: object, button) => pack('', [], actions(button('archive', 'Archive'))),
  buttons: {},
});
