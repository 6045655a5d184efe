import { describe, expect, test } from 'vitest';
import { item, items, looked, watch, watching } from '../feed/watching.js';
import { world, type World } from '../world.js';
import { accounts, addLine, AGENT, changing, GUARDRAIL } from './changing.js';

function edit(w: World, count: number, words: string) {
  for (let index = 0; index < count; index++) w.google.change(GUARDRAIL, { description: `${words} ${index}` });
}

describe('an app that is deleted and made again under its id', () => {
  test.each([
    ['is still empty', 0],
    ['is behind the old one', 2],
    ['has just passed the old one', 12],
    ['is pages past the old one', 60],
  ])('gets receipts, Undo and feed items, where its new changelog %s', async (_, count) => {
    const w = await watching();
    edit(w, 5, 'Old');
    await w.offering(w.ask('change'), 'Undo');
    await item(w, 'no approval');
    await w.stop();
    w.google.app.remake();
    edit(w, count, 'New');
    const [before, audited] = [items(w).length, w.audit('changes').length];
    await w.start();

    const thread = w.ask('tighten');
    const receipt = await w.offering(thread, 'Undo');
    expect(receipt.text).toContain('Updated guardrail');
    const news = () =>
      items(w)
        .slice(before)
        .map(({ text }) => text);
    await expect.poll(() => news().join()).toContain('no approval');
    expect(news()[0]).toContain('The app was deleted and made again');
    expect(
      news()
        .join()
        .match(/made again/g),
    ).toHaveLength(1);

    // The audit record has Google's own numbers.
    const later = { ...w, audit: (kind: string) => w.audit(kind).slice(audited) };
    await expect.poll(() => accounts(later)).toEqual([...Array(count).fill('elsewhere'), 'unapproved changes UEDITOR']);
    await w.slack.click(receipt, 'Undo');
    await w.slack.click(await w.offering(thread, 'Restore'), 'Restore');
    await w.shown(thread, 'Restored by');
    expect(String(w.google.app.get(GUARDRAIL)!.description)).not.toMatch(/!$/);
  });

  test('does not reuse the old restore point, and does so twice', async () => {
    const w = await world({ google: { script: changing } });
    for (let life = 0; life < 3; life++) {
      await w.finished(w.ask('hello'));
      expect(w.google.app.versions.size).toBe(1);
      await w.offering(w.ask('change'), 'Undo');
      await w.finished(w.ask('hello'));
      w.google.app.remake();
    }
  });

  test('refuses the Undo of an old receipt, also from a preview that is open', async () => {
    const w = await world({ google: { script: changing } });
    const [first, second] = [w.ask('change'), w.ask('tighten')];
    const [receipt] = [await w.offering(first, 'Undo'), await w.slack.click(await w.offering(second, 'Undo'), 'Undo')];
    const preview = await w.offering(second, 'Restore');
    w.google.app.remake();
    edit(w, 8, 'New');
    await w.slack.click(receipt, 'Undo');
    await w.told('UEDITOR', /There is no Undo.*deleted/);
    await w.slack.click(preview, 'Restore');
    await w.shown(second, /deleted/);
    expect(w.callsTo('versions.restore')).toEqual([]);
  });

  test('refuses the Roll back of an old receipt, though the deployment is as it was', async () => {
    const w = await world({ google: { script: changing } });
    const { app } = w.google;
    w.google.deploy('phone-line', w.google.saveVersion('Release 1'));
    const receipt = await w.offering(w.ask('deploy'), 'Roll back');
    const [versions, deployment] = [[...app.versions], app.get('deployments/phone-line')!];
    app.remake();
    for (const [name, version] of versions) app.versions.set(name, version);
    w.google.change('deployments/phone-line', deployment);
    app.changelogs.length = 0;
    await w.slack.click(receipt, 'Roll back');
    await w.told('UEDITOR', 'has no way back');
  });

  test('keeps the diffs of the old app apart from those of the new one', async () => {
    const w = await watching();
    w.google.change(AGENT, addLine('In the old app.'));
    const old = await item(w, 'Updated agent');
    await w.shown(old, '+ In the old app.');
    w.google.app.remake();
    w.google.change(GUARDRAIL, { description: 'In the new app' });
    await w.shown(await item(w, 'Updated guardrail'), 'In the new app');
    await w.slack.click(old, 'Ask Arc why');
    await expect.poll(() => w.sent().join()).toContain('+ In the old app.');
  });

  test('in the middle of a backlog has each of its changes reported once', async () => {
    const w = await watching({ google: { honourFields: false }, timing: { feedMs: 400 } });
    w.google.fault = ({ query }) => (query.fields?.includes('newResource') ? { error: 'UNAVAILABLE' } : undefined);
    edit(w, 60, 'Old');
    await item(w, 'The feed cannot read');
    await w.stop();
    w.google.fault = undefined;
    w.google.app.remake();
    edit(w, 50, 'New');
    await w.start();
    await item(w, 'made again');
    await looked(w, 2);
    // The newest 20 of the old app had been read.
    expect(w.audit('changes').flatMap(({ entries }) => entries)).toHaveLength(70);
  });

  test('gives a later watch nothing from before it', async () => {
    const w = await world({ google: { script: changing }, timing: { feedMs: 80 } });
    await w.offering(w.ask('change'), 'Undo');
    w.google.app.remake();
    edit(w, 3, 'New');
    await watch(w);
    w.google.change(AGENT, addLine('Offer a survey.'));
    await item(w, 'Updated agent');
    await looked(w);
    expect(items(w).map(({ text }) => text)).toEqual([expect.not.stringContaining('guardrail')]);
  });

  test('is not taken for one that has only had many changes', async () => {
    const w = await watching();
    edit(w, 1, 'First');
    await item(w, 'Updated guardrail');
    edit(w, 40, 'More');
    await expect.poll(() => accounts(w)).toEqual(Array(41).fill('elsewhere'));
    await looked(w);
    expect(items(w).filter(({ text }) => text.includes('made again'))).toEqual([]);
  });
});
