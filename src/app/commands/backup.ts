import type { Command } from 'commander';
import { parseStorePlace } from '../config.js';
import { onSignal } from './ending.js';

async function backup(file: string): Promise<void> {
  const { backUp } = await import('../backup/backup.js');
  const stopping = new AbortController();
  onSignal(() => stopping.abort());
  console.log(await backUp(parseStorePlace(process.env), file, stopping.signal));
}

async function restore(file: string, { moved }: { moved?: boolean }): Promise<void> {
  const restoring = await import('../backup/restore.js');
  console.log(await restoring.restore(parseStorePlace(process.env), file, moved));
}

export function addBackup(program: Command): void {
  program.command('backup <file>').description('write the store to a file, also while the bot runs').action(backup);
  program
    .command('restore <file>')
    .description('fill an empty store, SQLite or Redis, from a backup of either')
    .option('--moved', 'the bot was stopped before the backup and has not run since: go on with what was waiting')
    .action(restore);
}
