import { describe, expect, test } from 'vitest';
import { item, items, looked, watching } from '../feed/watching.js';
import { team } from '../loop/team.js';
import { world, type World } from '../world.js';
import { addLine, AGENT, changing } from './changing.js';

const SAM = 'sam@example.com';

/** All that an app's changelog may gain while its draft stays as it is. */
function keepBooks({ google: { app } }: Pick<World, 'google'>) {
  app.setLock(true, SAM);
  app.setLock(false, SAM);
  app.update({ metadata: { note: 'pushed' } }, SAM);
  app.deleteVersion(app.saveVersion(SAM, { displayName: 'Spare' }), SAM);
}

describe.each([
  { typeSpelling: 'CamelCase', lockLog: 'full' },
  { typeSpelling: 'UPPER_SNAKE', lockLog: 'bare' },
] as const)('with types in $typeSpelling and $lockLog entries', (behaviour) => {
  test('a release counts no freeze, version or metadata as an edit', async () => {
    const w = await team({ google: behaviour });
    await w.slack.command('/arc freeze');
    await expect.poll(() => w.google.app.locked).toBe(true);
    await w.slack.command('/arc unfreeze');
    await expect.poll(() => w.google.app.locked).toBe(false);
    keepBooks(w);
    w.google.change(AGENT, addLine('Hi.'));
    const { text } = await w.offering(w.ask('release phone line'), 'Approve');
    expect(text.match(/(Created|Updated|Deleted|[Ll]ocked) \w+/g)).toEqual(['Updated agent']);
    expect(text).not.toContain('not known by whom');
  });

  test('bookkeeping costs no new restore point, and is on no receipt or preview of an Undo', async () => {
    const w = await world({ google: { script: changing, ...behaviour } });
    await w.finished(w.ask('hello'));
    keepBooks(w);
    const thread = w.ask('change');
    const receipt = await w.offering(thread, 'Undo');
    expect(w.callsTo('versions.create')).toHaveLength(1);
    keepBooks(w);
    await w.slack.click(receipt, 'Undo');
    const preview = await w.offering(thread, 'Restore');
    for (const { text } of [receipt, preview])
      expect(text.match(/(Created|Updated|Deleted|[Ll]ocked) \w+/g)).toEqual(['Updated agent']);
  });

  test('the feed shows somebody’s lock and no other bookkeeping, and the digest counts only the edit', async () => {
    const w = await watching({ google: behaviour });
    await looked(w);
    keepBooks(w);
    w.google.change(AGENT, addLine('Hi.'));
    await item(w, 'Updated agent');
    const feed = items(w)
      .map(({ text }) => text)
      .join('\n');
    expect(feed).toMatch(behaviour.lockLog === 'full' ? /Locked app.*Unlocked app/s : /Updated app lock/);
    expect(feed).not.toMatch(/Spare|Updated app “/);
    await w.slack.command('/arc digest');
    const digest = await w.told('UEDITOR', 'Who changed what');
    expect(digest.text).toContain('Updated agent');
    expect(digest.text).not.toMatch(/Spare|ocked app|Updated app/);
  });
});
