import { Writable } from 'node:stream';
import { expect, test } from 'vitest';
import { createAudit } from '../../src/access/audit.js';
import { LogOutput } from '../../src/process/log-output.js';
import { Metrics } from '../../src/process/metrics.js';

function logOn(stream: Writable, level = 'info') {
  const metrics = new Metrics();
  const output = new LogOutput(level, stream, metrics);
  const lost = async () =>
    Object.fromEntries((await metrics.lostLogLines.get()).values.map(({ labels, value }) => [labels.kind, value]));
  return { output, log: output.log, audit: createAudit(output.log), lost };
}

test('a reader that stalls costs bounded memory, audit records go last, and every line is written or counted', async () => {
  const lines: any[] = [];
  let resume: (() => void) | undefined;
  const stream = new Writable({
    write(line, _, done) {
      if (line.length > 0) lines.push(JSON.parse(line));
      if (resume) done();
      else resume = done;
    },
  });
  const { output, log, audit, lost } = logOn(stream);
  const filler = 'x'.repeat(10_000);

  for (let count = 0; count < 600; count++) log.info(`"audit":{ ${filler}`);
  for (let count = 0; count < 100; count++) audit({ kind: 'request', user: 'U1', outcome: filler });
  expect(await lost()).toMatchObject({ audit: 0 });
  for (let count = 0; count < 500; count++) audit({ kind: 'request', user: 'U1', outcome: filler });
  expect(stream.writableLength).toBeLessThanOrEqual(4 * 2 ** 20);

  resume!();
  await output.flush();
  await expect.poll(() => lines.at(-1).message).toBe('log lines were lost');
  const { lostSinceStart } = lines.pop();
  expect(lostSinceStart).toEqual(await lost());
  expect(lines.filter((line) => line.audit).length + lostSinceStart.audit).toBe(600);
  expect(lines.filter((line) => !line.audit).length + lostSinceStart.other).toBe(600);
});

test('once a disk has room again, the log begins a fresh line and tells of its gap, whatever its level', async () => {
  let [file, room] = ['', 20];
  // Standard output, unlike other streams, takes writes again after a failure.
  const stream = Object.assign(new Writable(), {
    write(text: string, done: (error?: Error) => void) {
      const taken = text.slice(0, room);
      [file, room] = [file + taken, room - taken.length];
      process.nextTick(done, taken ? undefined : new Error('ENOSPC'));
    },
  });
  const { audit, lost } = logOn(stream, 'silent');
  for (const outcome of ['torn', 'lost']) audit({ kind: 'request', user: 'U1', outcome });
  await expect.poll(lost).toEqual({ audit: 1, other: 0 });
  room = Infinity;
  audit({ kind: 'request', user: 'U1', outcome: 'whole' });
  await expect.poll(() => file).toContain('were lost');
  expect(
    file
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => JSON.parse(line)),
  ).toMatchObject([{ audit: { outcome: 'whole' } }, { severity: 'ERROR', lostSinceStart: { audit: 1 } }]);
});
