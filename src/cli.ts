#!/usr/bin/env node
// SIGHUP must not end a bot that is still loading. It has yet to read arc.yml, so there is nothing to reload.
if (process.argv[2] === 'start') process.on('SIGHUP', () => undefined);
// A static import would be loaded before the line above runs.
await import('./app/commands/program.js');
