import { z } from 'zod';

/**
 * Whose Google credential a call uses: the bot's one identity, or a person's by their Slack id. Every stored job names
 * one, so that a restart goes on under the same.
 */
export const principalSchema = z.union([z.literal('shared'), z.templateLiteral(['person:', z.string()])]);
export type Principal = z.output<typeof principalSchema>;

/** The Slack id of the person, if it is one. */
export function personOf(principal: Principal): string | undefined {
  return principal === 'shared' ? undefined : principal.slice('person:'.length);
}
