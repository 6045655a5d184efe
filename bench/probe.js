// Loaded before each measured program: keeps it on loopback, and tells the benchmark what it has used.
import { existsSync, readFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

// An SDK that ignored its URL setting would otherwise call the real Slack.
const connect = Reflect.get(Socket.prototype, 'connect');
Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const host = typeof first === 'object' ? first.host : second;
  if (host === '127.0.0.1') return connect.apply(this, args);
  console.error(`Refused a connection to ${host}: the benchmark stays on loopback`);
  return process.exit(1);
};

function peakKb() {
  // On Linux `maxRSS` starts from the size of the parent process.
  const status = existsSync('/proc/self/status') ? readFileSync('/proc/self/status', 'utf8') : '';
  return Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS);
}

process.on('message', ({ collect }) => {
  if (collect) {
    setFlagsFromString('--expose-gc');
    runInNewContext('gc')();
  }
  const { user, system } = process.cpuUsage();
  const { rss, heapUsed } = process.memoryUsage();
  process.send({
    cpuMs: (user + system) / 1000,
    residentMb: rss / 1e6,
    heapMb: heapUsed / 1e6,
    peakMb: (peakKb() * 1024) / 1e6,
  });
});
process.on('disconnect', () => process.exit());
