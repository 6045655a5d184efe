import type { GoogleSandbox } from '../../../src/sandbox/google/index.js';

const GUARDRAIL = 'guardrails/card-numbers';

/** What happens at Google without the bot. Fixtures name these, so add to them and leave what they do. */
export const DEEDS = {
  'deploy Release 1': (google) => google.deploy('phone-line', google.saveVersion('Release 1')),
  'deploy a kiosk': (google) => google.deploy('kiosk', google.saveVersion('Kiosk release')),
  'edit the guardrail': (google) => google.change(GUARDRAIL, { description: 'Stricter' }),
  'edit the guardrail 100 times'(google) {
    for (let edit = 1; edit <= 100; edit++) google.change(GUARDRAIL, { description: `Edit ${edit}` });
  },
  'lock the app': (google) => google.app.setLock(true, 'colleague@example.com'),
  'finish the job': (google) => google.lastJob.finish(),
  'fail the job': (google) => google.lastJob.fail('Out of quota.'),
  'run worse evaluations': (google) => google.addRun({ outcomes: { 'lock-lost-card': 'fail' } }).finish(),
  'revoke the editor’s grant': (google) => google.signIn.accounts.revoke('editor@example.com'),
  'keep sessions private': (google) => (google.behaviour.othersSessions = 'denied'),
} satisfies Record<string, (google: GoogleSandbox) => unknown>;

export type Deed = keyof typeof DEEDS;
