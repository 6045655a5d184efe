import type { Command } from 'commander';
import { isPersonal } from '../config.js';

async function manifest(options: { url?: string; agent: boolean; personal?: boolean; link?: boolean }): Promise<void> {
  const [{ buildManifest, creationLink }, { stringify }] = await Promise.all([
    import('../../slack/manifest.js'),
    import('yaml'),
  ]);
  const built = buildManifest({ ...options, personal: options.personal ?? isPersonal(process.env) });
  process.stdout.write(options.link ? `${creationLink(built)}\n` : stringify(built));
}

export function addManifest(program: Command): void {
  program
    .command('manifest')
    .description('print the Slack app manifest')
    .option('--link', 'print the link that creates a Slack app from it')
    .option('--url <address>', "for HTTP mode: the bot's public address")
    .option('--no-agent', "for workspaces without Slack's agent features")
    .option('--personal', 'for ARC_IDENTITY=personal, if that is not yet set')
    .action(manifest);
}
