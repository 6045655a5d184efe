import { CUSTOM_ROLES } from '../../src/google/roles.js';
import type { GoogleSandbox } from '../../src/sandbox/google/index.js';

/** IAM lists these in no role, and refuses a custom role with a permission that it does not know. The bot does without. */
export const UNGRANTABLE = ['ces.appVersions.update', 'ces.assistantSessions.delete'];

/** Only a person's token needs this, to name the project whose quota it spends. */
export const FOR_PEOPLE = ['serviceusage.services.use'];

/** Fills with every permission that the sandbox checks from now on. */
export function permissionsAskedOf({ denied }: GoogleSandbox) {
  const asked = new Set<string>();
  const has = denied.has.bind(denied);
  denied.has = (permission) => {
    asked.add(permission);
    return has(permission);
  };
  return asked;
}

/** A permission in here must be added to src/google/roles.ts, and to the block in docs/setup.md. */
export function outsideTheRoles(asked: Set<string>) {
  const known = [...Object.values(CUSTOM_ROLES).flat(), ...UNGRANTABLE, ...FOR_PEOPLE];
  return [...asked].filter((permission) => !known.includes(permission));
}
