import type { Command } from 'commander';
import { isPersonal } from '../config.js';

async function manifest(options: { url?: string; agent: boolean; personal?: boolean }): Promise<void> {
  const [{ buildManifest }, { stringify }] = await Promise.all([import('../../slack/manifest.js'), import('yaml')]);
  process.stdout.write(stringify(buildManifest({ ...options, personal: options.personal ?? isPersonal(process.env) })));
}

export function addManifest(program: Command): void {
  program
    .command('manifest')
    .description('print the Slack app manifest')
    .option('--url <address>', "for HTTP mode: the bot's public address")
    .option('--no-agent', "for workspaces without Slack's agent features")
    .option('--personal', 'for ARC_IDENTITY=personal, if that is not yet set')
    .action(manifest);
}
