/** The demo's public channels. The page shows those that the sandbox has. */
export const CHANNELS = [
  {
    id: 'CGENERAL',
    name: 'general',
    title: 'Build your agent with Arc',
    about:
      'Arc explains, changes and evaluates your CX Agent Studio app. Mention @Arc, type /arc help, or pick a prompt below.',
    hasPrompts: true,
  },
  {
    id: 'CPRODUCTION',
    name: 'production',
    title: 'The app that callers reach',
    about: 'Threads here use prod, a production app: nobody approves their own request.',
    hasPrompts: true,
  },
  {
    id: 'CAPPROVALS',
    name: 'approvals',
    title: 'Where the editors of prod decide',
    about:
      'Cards and requests for a release from #production are copied here, and those from a DM when their asker sends them.',
    hasPrompts: false,
  },
  {
    id: 'CFEED',
    name: 'feed',
    title: 'What happens to prod',
    about: 'Changes that nobody approved, releases, restores and freezes are reported here.',
    hasPrompts: false,
  },
] as const;

export type DemoChannel = (typeof CHANNELS)[number];

/** Undefined for a DM. */
export function channelById(id: string): DemoChannel | undefined {
  return CHANNELS.find((channel) => channel.id === id);
}
