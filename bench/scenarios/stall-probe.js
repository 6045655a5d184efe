// Loaded into the bot: writes down each stretch in which its event loop did not turn.
import { appendFileSync } from 'node:fs';

const now = () => {
  const { user, system } = process.cpuUsage();
  return { wallMs: performance.now(), cpuMs: (user + system) / 1000 };
};

let last = now();
setInterval(() => {
  const next = now();
  // The clock alone would count other programs' work, and the CPU alone that of the collector's threads.
  const stallMs = Math.min(next.wallMs - last.wallMs, next.cpuMs - last.cpuMs);
  if (stallMs >= 10) appendFileSync(process.env.BENCH_STALLS_FILE, `${stallMs}\n`);
  last = next;
}, 20).unref();
