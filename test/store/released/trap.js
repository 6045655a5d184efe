// Loaded into a release with --import, to catch what lies in a store only between two writes, such as a letter in an
// outbox. It kills the process just before the first call to the store that matches a pattern, or fails every such call.
import { createRequire } from 'node:module';

const require = createRequire(process.argv[1]);
let trap = { pattern: process.env.KILL_BEFORE, kills: true };

/** Returns the error with which the call is to fail. */
function spring(values) {
  if (!trap.pattern || !new RegExp(trap.pattern).test(values.flat().join(' '))) return undefined;
  if (trap.kills) process.kill(process.pid, 'SIGKILL');
  return new Error('The store refuses this write');
}

const sqlite = require('libsql').prototype;
const { prepare } = sqlite;
sqlite.prepare = function (sql) {
  const statement = prepare.call(this, sql);
  const run = statement.run.bind(statement);
  statement.run = (...values) => {
    const error = spring(values);
    if (error) throw error;
    return run(...values);
  };
  return statement;
};

const redis = require('ioredis').Redis.prototype;
const { sendCommand } = redis;
redis.sendCommand = function (command, ...rest) {
  const error = spring(command.args);
  if (!error) return sendCommand.call(this, command, ...rest);
  command.reject(error);
  return command.promise;
};

process.on('message', (message) => {
  trap = message;
  process.send('set');
});
process.channel.unref();
